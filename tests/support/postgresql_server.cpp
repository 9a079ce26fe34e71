#include "tests/support/postgresql_server.h"

#include "tests/support/testing.h"

#include <libpq-fe.h>

namespace countersign::testing {
namespace {

// Through the socket, which needs no password and no TLS.
std::string adminConnection(const QString &folder, int port)
{
    return fmt::format("host='{}' port={} user=postgres dbname=postgres client_encoding=UTF8 "
                       "options='-c client_min_messages=error'",
                       folder.toStdString(), port);
}

} // namespace

QString PostgreSqlServer::programPath(const QString &name)
{
    return runCommand("pg_config", {"--bindir"}).trimmed() + "/" + name;
}

PostgreSqlServer::PostgreSqlServer()
{
    writeFile(m_folder.filePath("password"), password);
    giveToServerUser(m_folder.path());
    runCommand(programPath("initdb"),
               {"--pgdata", m_folder.filePath("data"), "--pwfile", m_folder.filePath("password"),
                "--username=postgres", "--auth-local=trust", "--auth-host=scram-sha-256",
                "--encoding=UTF8", "--locale=C", "--no-sync"});
    start();
}

void PostgreSqlServer::start(const std::optional<CertificateAuthority::Issued> &certificate)
{
    QStringList arguments{"-D",
                          m_folder.filePath("data"),
                          "--port=" + QString::number(m_port),
                          "--listen_addresses=127.0.0.1",
                          "--unix_socket_directories=" + socketFolder(),
                          "--timezone=UTC",
                          "--fsync=off",
                          "--autovacuum=off",
                          "--shared_buffers=32MB",
                          "--dynamic_shared_memory_type=mmap"};
    if (certificate) {
        arguments << "--ssl=on" << "--ssl_cert_file=" + certificate->certificateFile
                  << "--ssl_key_file=" + certificate->keyFile;
    }
    // SIGINT is its fast shutdown.
    m_process.emplace(programPath("postgres"), arguments, m_folder.filePath("log"), SIGINT);
    m_process->waitUntil(
        [this] { return PQping(adminConnection(socketFolder(), m_port).c_str()) == PQPING_OK; });
}

std::string PostgreSqlServer::dsn() const
{
    return fmt::format("postgresql://postgres:{}@127.0.0.1:{}/postgres", password, m_port);
}

std::string PostgreSqlServer::odbcDsn() const
{
    return fmt::format("odbc:Driver={{PostgreSQL Unicode}};Server=127.0.0.1;Port={};"
                       "Database=postgres;Uid=postgres;Pwd={}",
                       m_port, password);
}

std::string PostgreSqlServer::run(const std::string &script)
{
    const std::unique_ptr<PGconn, decltype(&PQfinish)> connection(
        PQconnectdb(adminConnection(socketFolder(), m_port).c_str()), &PQfinish);
    const std::unique_ptr<PGresult, decltype(&PQclear)> result(
        PQexec(connection.get(), script.c_str()), &PQclear);
    const ExecStatusType status = PQresultStatus(result.get());
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK)
        qFatal("%s: %.200s", PQerrorMessage(connection.get()), script.c_str());
    return PQntuples(result.get()) > 0 ? PQgetvalue(result.get(), 0, 0) : "";
}

} // namespace countersign::testing
