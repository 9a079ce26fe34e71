// The most that any server could reach on this machine with SQL that it has not seen: a thread and
// a database connection for each client, and no token, lexer, JSON parser, limit or log.
// Usage: bare-loop DSN PORT

#include "mcp/base/descriptor.h"
#include "mcp/base/json.h"
#include "mcp/database/dsn.h"

#include <arpa/inet.h>
#include <libpq-fe.h>
#include <mysql.h>

#include <array>
#include <thread>

using namespace countersign;

namespace {

// Each gives a result's cells, one after the other. The benchmark notices a failure by their lack.
class PostgreSql {
public:
    explicit PostgreSql(const Dsn &dsn)
        : m_connection(PQconnectdb(formatDsn(dsn).c_str()), &PQfinish)
    {
        PQenterPipelineMode(m_connection.get());
    }

    std::string read(const std::string &query)
    {
        PGconn *connection = m_connection.get();
        for (const char *text : {"BEGIN READ ONLY", query.c_str(), "ROLLBACK"})
            PQsendQueryParams(connection, text, 0, nullptr, nullptr, nullptr, nullptr, 0);
        PQpipelineSync(connection);
        std::string cells;
        while (PQstatus(connection) == CONNECTION_OK) {
            const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQgetResult(connection),
                                                                       &PQclear);
            if (PQresultStatus(result.get()) == PGRES_PIPELINE_SYNC)
                break;
            for (int row = 0; row < PQntuples(result.get()); ++row) {
                for (int column = 0; column < PQnfields(result.get()); ++column)
                    cells.append(PQgetvalue(result.get(), row, column)) += ',';
            }
        }
        return cells;
    }

private:
    std::unique_ptr<PGconn, decltype(&PQfinish)> m_connection;
};

// In the text protocol, which rounds a FLOAT, and with no reset of the session.
class MariaDb {
public:
    explicit MariaDb(const Dsn &dsn)
    {
        mysql_real_connect(m_connection.get(), dsn.host.c_str(), dsn.user.c_str(),
                           dsn.password.c_str(), dsn.database.c_str(), dsn.port, nullptr, 0);
        mysql_query(m_connection.get(), "SET NAMES utf8mb4, tx_read_only = 1");
    }

    std::string read(const std::string &query)
    {
        mysql_query(m_connection.get(), query.c_str());
        const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> result(
            mysql_store_result(m_connection.get()), &mysql_free_result);
        std::string cells;
        while (MYSQL_ROW row = mysql_fetch_row(result.get())) {
            for (unsigned column = 0; column < mysql_num_fields(result.get()); ++column)
                cells.append(row[column] ? row[column] : "") += ',';
        }
        return cells;
    }

private:
    std::unique_ptr<MYSQL, decltype(&mysql_close)> m_connection{mysql_init(nullptr), &mysql_close};
};

std::string_view between(std::string_view text, std::string_view opening, char closing)
{
    text.remove_prefix(text.find(opening) + opening.size());
    return text.substr(0, text.find(closing));
}

template <typename Database>
void serve(const Dsn &dsn, const Descriptor &client)
{
    Database database(dsn);
    std::string request;
    std::array<char, 4096> buffer;
    for (ssize_t size = 0; (size = ::read(client.get(), buffer.data(), buffer.size())) > 0;) {
        if (!request.append(buffer.data(), size).ends_with('}'))
            continue;
        const std::string body = fmt::format(
            R"({{"jsonrpc":"2.0","id":{},"result":{{"content":[{{"type":"text","text":{}}}]}}}})",
            between(request, R"("id":)", ','),
            jsonString(database.read(std::string(between(request, R"("query":")", '"')))));
        const std::string reply =
            fmt::format("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{}", body.size(), body);
        if (::send(client.get(), reply.data(), reply.size(), MSG_NOSIGNAL) < 0)
            return;
        request.clear();
    }
}

} // namespace

int main(int argc, char **argv)
{
    const Result<Dsn> dsn = parseDsn(argc == 3 ? argv[1] : "");
    if (!dsn)
        return 2;
    const sockaddr_in address{AF_INET, htons(std::stoi(argv[2])), {htonl(INADDR_LOOPBACK)}};
    const Descriptor listener(socket(AF_INET, SOCK_STREAM, 0));
    if (mysql_library_init(0, nullptr, nullptr) != 0
        || bind(listener.get(), reinterpret_cast<const sockaddr *>(&address), sizeof address) != 0
        || listen(listener.get(), SOMAXCONN) != 0)
        return 1;
    const auto serveOne = dsn->dialect == sql::Dialect::MySql ? serve<MariaDb> : serve<PostgreSql>;
    for (;;)
        std::thread(serveOne, *dsn, Descriptor(accept(listener.get(), nullptr, nullptr))).detach();
}
