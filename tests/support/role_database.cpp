#include "tests/support/role_database.h"

#include "mcp/base/text.h"
#include "tests/support/mariadb_server.h"
#include "tests/support/postgresql_server.h"

#include <fmt/core.h>

namespace countersign::testing {
namespace {

std::unique_ptr<TestDatabase> serverForRoles(bool isPostgreSql)
{
    if (isPostgreSql)
        return std::make_unique<PostgreSqlServer>();
    return std::make_unique<MariaDbServer>();
}

} // namespace

RoleDatabase::RoleDatabase(const std::string &engine)
    : m_isPostgreSql(engine == "postgresql"), m_server(serverForRoles(m_isPostgreSql))
{
    reset();
}

std::string RoleDatabase::serviceDsn() const
{
    return replaced(m_server->dsn(), m_isPostgreSql ? "//postgres:" : "//ann:", "//service:");
}

void RoleDatabase::reset() const
{
    run(fmt::format(
            "DROP SCHEMA public CASCADE; CREATE SCHEMA public; GRANT ALL ON SCHEMA public TO "
            "PUBLIC;"
            "DO $$DECLARE r regrole; BEGIN FOR r IN SELECT oid FROM pg_roles WHERE oid >= 16384 "
            "LOOP EXECUTE 'DROP OWNED BY ' || r || ' CASCADE; DROP ROLE ' || r; END LOOP; END$$;"
            "CREATE ROLE service LOGIN NOINHERIT PASSWORD '{}';"
            "REVOKE EXECUTE ON FUNCTION set_config FROM PUBLIC;"
            "GRANT EXECUTE ON FUNCTION set_config TO service",
            PostgreSqlServer::password),
        fmt::format(
            "DROP DATABASE shop; CREATE DATABASE shop; TRUNCATE mysql.roles_mapping;"
            "DELETE FROM mysql.global_priv WHERE User NOT IN ('root', 'ann', 'mariadb.sys');"
            "TRUNCATE mysql.db; TRUNCATE mysql.procs_priv; TRUNCATE mysql.columns_priv;"
            "DELETE FROM mysql.tables_priv WHERE Db = 'shop'; FLUSH PRIVILEGES;"
            "CREATE USER service IDENTIFIED BY '{}'",
            MariaDbServer::password));
    for (const auto &[role, table] : {std::pair("sales", "deal"), std::pair("support", "ticket")}) {
        run(fmt::format("CREATE ROLE {0}; GRANT {0} TO service;"
                        "CREATE TABLE {1} (id int PRIMARY KEY, body varchar(40));"
                        "INSERT INTO {1} VALUES (1, 'first');"
                        "GRANT SELECT, INSERT, UPDATE, DELETE ON {1} TO {0}",
                        role, table));
    }
}

} // namespace countersign::testing
