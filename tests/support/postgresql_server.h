#pragma once

#include "tests/support/certificates.h"
#include "tests/support/server_process.h"
#include "tests/support/test_database.h"

namespace countersign::testing {

// A PostgreSQL server of our own on 127.0.0.1, in UTC, with the database and superuser "postgres".
class PostgreSqlServer final : public TestDatabase {
public:
    static constexpr const char *password = "marker-7Hq2xV";

    // Of one of PostgreSQL's programs, such as psql.
    [[nodiscard]] static QString programPath(const QString &name);

    PostgreSqlServer();

    [[nodiscard]] int port() const { return m_port; }
    [[nodiscard]] QString socketFolder() const { return m_folder.path(); }
    [[nodiscard]] std::string dsn() const override;
    [[nodiscard]] std::string odbcDsn() const;
    std::string run(const std::string &script) override;

    void stop() { m_process.reset(); }
    // Stops it first if it runs. It offers TLS only if given a certificate.
    void start(const std::optional<CertificateAuthority::Issued> &certificate = {});

private:
    QTemporaryDir m_folder;
    int m_port = freePort();
    std::optional<ServerProcess> m_process;
};

} // namespace countersign::testing
