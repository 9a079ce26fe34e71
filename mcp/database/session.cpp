#include "mcp/database/session.h"

#include "mcp/sql/admin_statement.h"

namespace countersign {

Result<long long> Session::runOwn(const sql::Admitted &statement, RowSink &sink,
                                  const Limits &limits)
{
    if (statement.effect == sql::Effect::Write)
        return write(statement, sink, limits);
    return read(statement, sink, limits).map([] { return 0LL; });
}

Result<> Session::checkAdmin(const sql::AdminStatement &, const Limits &)
{
    return sql::refuseAdminOverOdbc();
}

Result<long long> Session::administer(const sql::AdminStatement &, RowSink &, const Limits &)
{
    return sql::refuseAdminOverOdbc();
}

Result<std::vector<Row>> Session::collect(std::string text, std::vector<sql::Value> params,
                                          const Limits &limits)
{
    RowCollector collector;
    RETURN_IF_FAILED(read({std::move(text), std::move(params)}, collector, limits));
    return std::move(collector.rows);
}

} // namespace countersign
