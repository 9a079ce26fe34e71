#include "tests/support/bare_connection.h"

#include <QtGlobal>
#include <libpq-fe.h>
#include <mysql.h>
#include <sqlite3.h>

#include <memory>

namespace countersign::testing {
namespace {

BareConnection bareSqlite(const Dsn &dsn)
{
    sqlite3 *raw = nullptr;
    sqlite3_open(dsn.database.c_str(), &raw);
    return [handle = std::shared_ptr<sqlite3>(raw, &sqlite3_close)](
               const std::string &script) -> Result<std::string> {
        std::string value;
        const auto keep = [](void *target, int, char **cells, char **) {
            *static_cast<std::string *>(target) = cells[0] ? cells[0] : "";
            return 0;
        };
        if (sqlite3_exec(handle.get(), script.c_str(), keep, &value, nullptr) != SQLITE_OK)
            return fail({Error::Code::Database, sqlite3_errmsg(handle.get())});
        return value;
    };
}

BareConnection barePostgreSql(const Dsn &dsn)
{
    const std::string url = formatDsn(dsn) + "?options=-cclient_min_messages%3Derror";
    return [handle = std::shared_ptr<PGconn>(PQconnectdb(url.c_str()), &PQfinish)](
               const std::string &script) -> Result<std::string> {
        const std::shared_ptr<PGresult> result(PQexec(handle.get(), script.c_str()), &PQclear);
        const ExecStatusType status = PQresultStatus(result.get());
        if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK)
            return fail({Error::Code::Database, PQerrorMessage(handle.get())});
        const int rows = PQntuples(result.get());
        return rows > 0 && PQnfields(result.get()) > 0 ? PQgetvalue(result.get(), rows - 1, 0) : "";
    };
}

BareConnection bareMariaDb(const Dsn &dsn)
{
    const std::shared_ptr<MYSQL> handle(mysql_init(nullptr), &mysql_close);
    mysql_optionsv(handle.get(), MYSQL_SET_CHARSET_NAME, "utf8mb4");
    if (!mysql_real_connect(handle.get(), dsn.host.c_str(), dsn.user.c_str(), dsn.password.c_str(),
                            dsn.database.c_str(), dsn.port, nullptr, CLIENT_MULTI_STATEMENTS))
        qFatal("%s", mysql_error(handle.get()));
    return [handle](const std::string &script) -> Result<std::string> {
        std::string value;
        int status = mysql_real_query(handle.get(), script.data(), script.size());
        for (; status == 0; status = mysql_next_result(handle.get())) {
            MYSQL_RES *result = mysql_store_result(handle.get());
            while (MYSQL_ROW row = result ? mysql_fetch_row(result) : nullptr)
                value = row[0] ? row[0] : "";
            mysql_free_result(result);
        }
        if (status != -1)
            return fail({Error::Code::Database, mysql_error(handle.get())});
        return value;
    };
}

} // namespace

BareConnection connectBare(const Dsn &dsn)
{
    if (dsn.dialect == sql::Dialect::Sqlite)
        return bareSqlite(dsn);
    return dsn.dialect == sql::Dialect::PostgreSql ? barePostgreSql(dsn) : bareMariaDb(dsn);
}

} // namespace countersign::testing
