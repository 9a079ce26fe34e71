#pragma once

#include "tests/support/certificates.h"
#include "tests/support/server_process.h"
#include "tests/support/test_database.h"

namespace countersign::testing {

// A MariaDB server of our own on 127.0.0.1, in UTC, with the database "shop" and the superuser
// "ann".
class MariaDbServer final : public TestDatabase {
public:
    static constexpr const char *password = "marker-3Kp9zW";

    MariaDbServer();

    [[nodiscard]] int port() const { return m_port; }
    [[nodiscard]] QString socketFile() const { return m_folder.filePath("socket"); }
    [[nodiscard]] std::string dsn() const override { return dsnAt("127.0.0.1", m_port); }
    [[nodiscard]] static std::string dsnAt(std::string_view host, int port);
    std::string run(const std::string &script) override;

    void stop() { m_process.reset(); }
    // Stops it first if it runs. It offers TLS only if given a certificate.
    void start(const std::optional<CertificateAuthority::Issued> &certificate = {});

private:
    [[nodiscard]] QStringList commonArguments() const;

    QTemporaryDir m_folder;
    int m_port = freePort();
    std::optional<ServerProcess> m_process;
};

} // namespace countersign::testing
