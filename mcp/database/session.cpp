#include "mcp/database/session.h"

#include "mcp/base/text.h"
#include "mcp/sql/admin_statement.h"

namespace countersign {

Result<> Session::assumeRole(const std::string &role, const Limits &)
{
    return fail(Error::Code::Refused,
                "Your statements must run as the role \"{}\", and this connection cannot switch "
                "roles: only PostgreSQL and MariaDB can, and not through ODBC. The administrator "
                "can take it out of oauth.connections, and give you a client token for it.",
                role);
}

Result<long long> Session::runOwn(const sql::Admitted &statement, RowSink &sink,
                                  const Limits &limits)
{
    if (statement.effect == sql::Effect::Write)
        return write(statement, sink, limits);
    return read(statement, sink, limits).map([] { return 0LL; });
}

Result<> Session::rehearse(const std::function<void()> &trial, const Limits &limits)
{
    RETURN_IF_FAILED(runSavepointCommand("SAVEPOINT countersign_trial", limits));
    trial();
    return runSavepointCommand("ROLLBACK TO SAVEPOINT countersign_trial", limits);
}

Result<> Session::runSavepointCommand(const char *, const Limits &)
{
    return fail(Error::Code::Refused, "This connection has no savepoints.");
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

std::string placeholderList(size_t count)
{
    return joined(std::vector<std::string>(count, "?"));
}

tl::unexpected<Error> refuseSwitchedRole(std::string_view role)
{
    return fail(Error::Code::Refused,
                "A function or trigger switched away from the role \"{}\", so the statement is "
                "refused. The administrator should take SET ROLE out of that code.",
                role);
}

} // namespace countersign
