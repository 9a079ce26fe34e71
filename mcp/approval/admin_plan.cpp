#include "mcp/approval/admin_plan.h"

#include "mcp/admin/admin_preview.h"
#include "mcp/sql/admit.h"

namespace countersign {
namespace {

class AdminPlan final : public WritePlan {
public:
    AdminPlan(DatabaseAccess &database, WriteTarget target, sql::Statement asSent,
              sql::AdminStatement statement)
        : m_database(database),
          m_target(std::move(target)),
          m_asSent(std::move(asSent)),
          m_statement(std::move(statement))
    {
    }

    Preview preview(const CallContext &call) override
    {
        const auto surveyEngine = m_target.dialect == sql::Dialect::Sqlite  ? surveySqlite
                                  : m_target.dialect == sql::Dialect::MySql ? surveyMySql
                                                                            : surveyPostgreSql;
        Survey survey;
        const Result<> outcome =
            m_database.lookAhead(call, m_target, [&](Session &session, const Limits &limits) {
                survey = {};
                return surveyEngine(session, m_statement, limits, survey);
            });
        return adminPreview(m_statement, survey, outcome);
    }

    Result<Results> execute(const CallContext &call, const std::string &id,
                            const Decision &) override
    {
        return m_database.administer(call, m_target, id, m_asSent)
            .map([](Transaction::Written &&written) { return Results{std::move(written)}; });
    }

private:
    DatabaseAccess &m_database;
    const WriteTarget m_target;
    const sql::Statement m_asSent;
    const sql::AdminStatement m_statement;
};

} // namespace

Result<PlannedWrite> planAdmin(DatabaseAccess &database, const CallContext &call,
                               std::string_view connection, const sql::Statement &statement)
{
    const Result<WriteTarget> target = database.checkAdmin(call, connection, statement);
    RETURN_IF_FAILED(target);
    Result<sql::AdminStatement> admitted = sql::admitAdmin(target->dialect, statement);
    RETURN_IF_FAILED(admitted);
    return PlannedWrite{
        *target, std::make_shared<AdminPlan>(database, *target, statement, std::move(*admitted))};
}

} // namespace countersign
