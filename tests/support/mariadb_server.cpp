#include "tests/support/mariadb_server.h"

#include "tests/support/testing.h"

#include <mysql.h>

namespace countersign::testing {
namespace {

using Handle = std::unique_ptr<MYSQL, decltype(&mysql_close)>;

// Null if the server does not answer.
Handle connectAsRoot(const QString &socketFile)
{
    Handle handle(mysql_init(nullptr), &mysql_close);
    mysql_optionsv(handle.get(), MYSQL_SET_CHARSET_NAME, "utf8mb4");
    if (!mysql_real_connect(handle.get(), nullptr, "root", "", nullptr, 0, qPrintable(socketFile),
                            CLIENT_MULTI_STATEMENTS))
        handle.reset();
    return handle;
}

} // namespace

MariaDbServer::MariaDbServer()
{
    giveToServerUser(m_folder.path());
    runCommand("mariadb-install-db",
               commonArguments() << "--auth-root-authentication-method=normal" << "--skip-test-db");
    start();
    run(fmt::format("CREATE DATABASE shop; DELETE FROM mysql.global_priv WHERE Host <> "
                    "'localhost'; FLUSH PRIVILEGES;"
                    "GRANT ALL ON *.* TO ann IDENTIFIED BY '{}' WITH GRANT OPTION",
                    password));
}

QStringList MariaDbServer::commonArguments() const
{
    return {"--no-defaults",
            "--datadir=" + m_folder.filePath("data"),
            "--tmpdir=" + m_folder.path(),
            "--skip-name-resolve",
            "--innodb-log-file-size=8M",
            "--innodb-buffer-pool-size=32M"};
}

void MariaDbServer::start(const std::optional<CertificateAuthority::Issued> &certificate)
{
    QStringList arguments = commonArguments();
    arguments << "--port=" + QString::number(m_port) << "--bind-address=127.0.0.1"
              << "--socket=" + socketFile() << "--default-time-zone=+00:00"
              << "--character-set-server=utf8mb4" << "--debug-no-sync"
              << "--innodb-flush-log-at-trx-commit=0";
    if (certificate)
        arguments << "--ssl-cert=" + certificate->certificateFile
                  << "--ssl-key=" + certificate->keyFile;
    else
        arguments << "--skip-ssl";
    m_process.emplace("/usr/sbin/mariadbd", arguments, m_folder.filePath("log"), SIGTERM);
    m_process->waitUntil([this] { return connectAsRoot(socketFile()) != nullptr; });
}

std::string MariaDbServer::dsnAt(std::string_view host, int port)
{
    return fmt::format("mariadb://ann:{}@{}:{}/shop", password, host, port);
}

std::string MariaDbServer::run(const std::string &script)
{
    const Handle handle = connectAsRoot(socketFile());
    if (!handle)
        qFatal("MariaDB does not answer");
    mysql_select_db(handle.get(), "shop");
    std::string value;
    int status = mysql_real_query(handle.get(), script.data(), script.size());
    for (; status == 0; status = mysql_next_result(handle.get())) {
        MYSQL_RES *result = mysql_store_result(handle.get());
        MYSQL_ROW row = result ? mysql_fetch_row(result) : nullptr;
        value = row && row[0] ? row[0] : "";
        mysql_free_result(result);
    }
    if (status != -1)
        qFatal("%s: %.200s", mysql_error(handle.get()), script.c_str());
    return value;
}

} // namespace countersign::testing
