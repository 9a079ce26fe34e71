#include "mcp/database/engine.h"

#include "mcp/database/mysql/mysql_session.h"
#include "mcp/database/odbc/odbc_session.h"
#include "mcp/database/postgresql/postgresql_session.h"
#include "mcp/database/sqlite/sqlite_session.h"

namespace countersign {

Result<std::unique_ptr<Session>> openSession(const Dsn &dsn, const SessionOptions &options,
                                             const Limits &limits)
{
    switch (dsn.dialect) {
    case sql::Dialect::Sqlite:
        return openSqliteSession(dsn, options, limits);

    case sql::Dialect::PostgreSql:
        return openPostgreSqlSession(dsn, options, limits);

    case sql::Dialect::MySql:
        return openMySqlSession(dsn, options, limits);

    case sql::Dialect::Odbc:
        return openOdbcSession(dsn, limits);
    }
    return fail(Error::Code::Unavailable, "This engine is not supported.");
}

std::string_view engineName(sql::Dialect dialect)
{
    constexpr std::string_view names[] = {"sqlite", "postgresql", "mysql", "odbc"};
    return names[int(dialect)];
}

} // namespace countersign
