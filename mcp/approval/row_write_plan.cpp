#include "mcp/approval/row_write_plan.h"

namespace countersign {
namespace {

constexpr size_t resultBytesInList = 2048;

class RowWritePlan final : public WritePlan {
public:
    RowWritePlan(DatabaseAccess &database, WriteTarget target,
                 std::vector<sql::Statement> statements)
        : m_database(database), m_target(std::move(target)), m_statements(std::move(statements))
    {
    }

    Preview preview(const CallContext &) override
    {
        return {.headline = "The rows are not previewed", .undoNote = "The rows are not known."};
    }

    Result<Results> execute(const CallContext &call, const std::string &id,
                            const Decision &) override
    {
        const auto transaction = m_database.begin(call, m_target, id);
        RETURN_IF_FAILED(transaction);
        (*transaction)->shareTimeLimit();
        const bool isList = m_statements.size() > 1;
        Results results;
        for (const sql::Statement &statement : m_statements) {
            auto written =
                (*transaction)
                    ->write(statement, isList ? std::optional(resultBytesInList) : std::nullopt);
            if (!written && isList)
                written.error().message.insert(0,
                                               fmt::format("Statement {}: ", results.size() + 1));
            RETURN_IF_FAILED(written);
            results.push_back(std::move(*written));
        }
        RETURN_IF_FAILED((*transaction)->commit());
        return results;
    }

private:
    DatabaseAccess &m_database;
    const WriteTarget m_target;
    const std::vector<sql::Statement> m_statements;
};

} // namespace

std::shared_ptr<WritePlan> makeRowWritePlan(DatabaseAccess &database, UndoStore &,
                                            WriteTarget target,
                                            std::vector<sql::Statement> statements)
{
    return std::make_shared<RowWritePlan>(database, std::move(target), std::move(statements));
}

} // namespace countersign
