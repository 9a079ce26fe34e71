#include "mcp/database/mysql/mysql_role.h"

#include "mcp/base/text.h"
#include "mcp/database/mysql/mysql_catalog.h"
#include "mcp/database/mysql/mysql_connection.h"
#include "mcp/sql/admin_statement.h"
#include "mcp/sql/mysql_rules.h"

namespace countersign {
namespace {

// The server's own refusal, with what to do about it.
template <typename T>
Result<T> withRemedy(Result<T> outcome, std::string_view cause, std::string_view remedy)
{
    if (outcome || outcome.error().code != Error::Code::Database)
        return outcome;
    return fail(Error::Code::Refused, "{}: {}. The administrator should {}.", cause,
                outcome.error().message, remedy);
}

Result<std::string> currentMariaDbRole(MySqlConnection &connection, const Limits &limits)
{
    return connection.query("SELECT BINARY CURRENT_ROLE() LIMIT 1", limits)
        .map([](const std::vector<Row> &rows) { return rows.at(0).text(0); });
}

bool grantsPrivileges(std::string_view line)
{
    return line.starts_with("GRANT ") && !line.starts_with("GRANT `")
           && !line.starts_with("GRANT USAGE ON ");
}

Result<> checkAccountHoldsOnlyRoles(MySqlConnection &connection, const Limits &limits)
{
    const auto refuse = [](std::string_view evidence) {
        return fail(Error::Code::Refused,
                    "The connection's account has privileges of its own ({}), which MariaDB would "
                    "add to every user's role. The administrator should use an account that holds "
                    "only roles, and gets nothing through PUBLIC or its name at another host.",
                    evidence);
    };
    const auto grants = connection.query("SHOW GRANTS", limits);
    RETURN_IF_FAILED(grants);
    for (const Row &grant : *grants) {
        if (const std::string line = grant.text(0); grantsPrivileges(line))
            return refuse(line.substr(0, line.find(" TO ")));
    }
    // SHOW GRANTS leaves out what the same name gets under a wider pattern of hosts.
    const auto reached = connection.query("SELECT SCHEMA_NAME FROM information_schema.SCHEMATA "
                                          "WHERE SCHEMA_NAME <> 'information_schema' LIMIT 1",
                                          limits);
    RETURN_IF_FAILED(reached);
    if (!reached->empty())
        return refuse("on the database " + reached->front().text(0));
    return {};
}

// The grants now include those of the role, and of every role that it holds.
Result<> checkRoleIsNoSuperuser(MySqlConnection &connection, const Limits &limits)
{
    const auto grants = connection.query("SHOW GRANTS", limits);
    RETURN_IF_FAILED(grants);
    ServerFacts facts;
    for (const Row &grant : *grants)
        addMySqlRights(facts, grant.text(0));
    if (!facts.isSuperuser && !facts.hasFileAccess)
        return {};
    return fail(Error::Code::Refused,
                "The role \"{}\" {}, so a user's rights would not bind it. The administrator "
                "should give you a role without that.",
                connection.role(),
                facts.isSuperuser ? "is a superuser (SUPER, CREATE USER or SET USER)"
                                  : "reaches the server's files (FILE)");
}

} // namespace

Result<> assumeMariaDbRole(MySqlConnection &connection, const std::string &role,
                           const Limits &limits)
{
    RETURN_IF_FAILED(checkAccountHoldsOnlyRoles(connection, limits));
    RETURN_IF_FAILED(
        withRemedy(connection.setRole(role, limits),
                   fmt::format("The connection's account cannot take the role \"{}\"", role),
                   "create it as a role, in this letter case, and grant it to that account"));
    const Result<std::string> taken = currentMariaDbRole(connection, limits);
    RETURN_IF_FAILED(taken);
    if (*taken != role) {
        return fail(Error::Code::Refused,
                    "MariaDB reads the role \"{}\" as \"{}\", which is another name. The "
                    "administrator should use the role's exact name.",
                    role, *taken);
    }
    RETURN_IF_FAILED(checkRoleIsNoSuperuser(connection, limits));
    if (const std::string &database = connection.defaultSchema(); !database.empty()) {
        RETURN_IF_FAILED(
            withRemedy(connection.query("USE " + sql::quotedName(database, '`'), limits),
                       fmt::format("The role \"{}\" cannot use this database", role),
                       "grant it rights there"));
    }
    return {};
}

Result<> checkMariaDbRoleKept(MySqlConnection &connection, const Limits &limits)
{
    // A connection is closed to end a long result, and can then no longer be asked.
    if (connection.role().empty() || !connection.isAlive())
        return {};
    const Result<std::string> role = currentMariaDbRole(connection, limits);
    RETURN_IF_FAILED(role);
    return *role == connection.role() ? Result<>() : refuseSwitchedRole(connection.role());
}

Result<> screenUnderMariaDbRole(std::string_view text)
{
    if (!sql::showsOtherMySqlSessions(text))
        return {};
    return fail(Error::Code::Refused,
                "The process list and other connections' plans are not readable under a user's "
                "role: they would show other users' statements. Ask the administrator instead.");
}

Result<> screenUnderMariaDbRole(const sql::AdminStatement &statement)
{
    const bool takesDefiner =
        statement.verb() == "CREATE"
            ? statement.isRoutine() || statement.kind == "trigger" || statement.kind == "view"
            : statement.verb() == "ALTER" && statement.kind == "view";
    if (!takesDefiner)
        return screenUnderMariaDbRole(statement.admitted.text);
    return fail(Error::Code::Refused,
                "MariaDB would make the connection's account the definer of this {}, and not your "
                "role. Ask the administrator to run the statement.",
                statement.kind);
}

} // namespace countersign
