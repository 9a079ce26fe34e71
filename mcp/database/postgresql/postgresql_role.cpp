#include "mcp/database/postgresql/postgresql_role.h"

#include "mcp/sql/lexer.h"

namespace countersign {
namespace {

// The cast to name cuts a long one, as SET ROLE does. The last two columns tell of the role itself
// or one that it is a member of: NOINHERIT is no bar to switching.
constexpr const char *roleFitnessQuery = R"(
    SELECT r.rolname, session_user, pg_catalog.pg_has_role(session_user, r.oid, 'MEMBER'),
           unfit.rolname, unfit.why
    FROM pg_catalog.pg_roles r LEFT JOIN LATERAL (
        SELECT * FROM (
            SELECT o.oid, o.rolname, CASE
                WHEN o.rolsuper THEN 'is a superuser'
                WHEN o.rolbypassrls THEN 'has BYPASSRLS'
                WHEN o.rolcreaterole THEN 'has CREATEROLE'
                WHEN o.rolname = session_user THEN 'is the connection''s own account'
                WHEN o.rolname IN ('pg_execute_server_program', 'pg_read_server_files',
                                   'pg_write_server_files') THEN 'reaches the server''s files'
                END AS why
            FROM pg_catalog.pg_roles o) judged
        WHERE why IS NOT NULL AND pg_catalog.pg_has_role(r.oid, judged.oid, 'MEMBER')
        ORDER BY judged.oid <> r.oid, judged.rolname LIMIT 1) unfit ON true
    WHERE r.rolname = $1::pg_catalog.text::pg_catalog.name)";

Result<> judgeRole(const std::string &role, const PGresult *row)
{
    const auto cell = [row](int column) { return std::string_view(PQgetvalue(row, 0, column)); };
    if (cell(0) != role) {
        return fail(Error::Code::Refused,
                    "PostgreSQL reads the role \"{}\" as \"{}\", which is another name. The "
                    "administrator should use the role's exact name, of at most 63 bytes.",
                    role, cell(0));
    }
    if (!cell(3).empty()) {
        return fail(Error::Code::Refused,
                    "The role \"{}\" {}{}, so a user's rights and row policies would not bind it. "
                    "The administrator should give you a role without that.",
                    role, cell(3) == role ? "" : fmt::format("can become \"{}\", which ", cell(3)),
                    cell(4));
    }
    if (cell(2) != "t") {
        return fail(Error::Code::Refused,
                    "The connection's account may not take the role \"{}\". The administrator can "
                    "allow it: GRANT {} TO {}.",
                    role, sql::quotedName(role), sql::quotedName(cell(1)));
    }
    return {};
}

} // namespace

Result<> checkPostgreSqlRole(PostgreSqlPipeline &pipeline, const std::string &role,
                             const Limits &limits)
{
    std::optional<Result<>> verdict;
    const auto judge = [&](PGresult *result) {
        if (PQntuples(result) > 0)
            verdict = judgeRole(role, result);
        return true;
    };
    const sql::Value params[] = {role};
    const PostgreSqlPipeline::Step steps[] = {{roleFitnessQuery, params, judge}};
    RETURN_IF_FAILED(pipeline.run(steps, limits));
    if (verdict)
        return *verdict;
    return fail(Error::Code::Refused,
                "PostgreSQL has no role \"{}\"; letter case counts. The administrator should "
                "create it, or correct oauth.allowed_roles and the claim.",
                role);
}

} // namespace countersign
