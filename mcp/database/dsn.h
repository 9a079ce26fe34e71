#pragma once

#include "mcp/base/result.h"
#include "mcp/sql/statement.h"

#include <map>
#include <string_view>

namespace countersign {

enum class TlsMode {
    Automatic, // See Dsn::effectiveTls().
    Disable,
    Prefer, // Encrypted if the server offers it.
    Require,
    VerifyCa,
    VerifyFull, // The certificate's issuer and its host name.
};

struct SshRoute {
    std::string
        destination; // [user@]host[:port], or a Host of the user's ssh config. Empty: no tunnel.
    std::string keyFile;
    std::string jumpHosts; // As for `ssh -J`.

    bool operator==(const SshRoute &) const = default;
};

// Where a database is and how to sign in. It may hold secrets: never log it.
struct Dsn {
    sql::Dialect dialect = sql::Dialect::Sqlite;
    std::string host;     // A name, an address without brackets, or the absolute path of a socket.
    int port = 0;         // 0: the engine's usual one.
    std::string database; // For SQLite the file's path, for ODBC the whole connection string.
    std::string user;
    std::string password;
    TlsMode tls = TlsMode::Automatic;
    std::string caFile;
    SshRoute ssh;
    std::map<std::string, std::string> options; // The engine's own, by libpq's names.

    bool operator==(const Dsn &) const = default;

    // Automatic means Prefer for this machine, or the far end of a tunnel, and else VerifyFull.
    [[nodiscard]] TlsMode effectiveTls() const;
    [[nodiscard]] bool isLocal() const;
    [[nodiscard]] int effectivePort() const;
    [[nodiscard]] std::vector<std::string> secrets() const;
    [[nodiscard]] std::string withoutSecrets(std::string message) const;
    // Such as "ann@db.example.com:5432/shop". Holds no secret.
    [[nodiscard]] std::string summary() const;
};

// Errors name the cause, and quote nothing that could be part of a password.
[[nodiscard]] Result<Dsn> parseDsn(std::string_view text);
// The text that parses back to `dsn`.
[[nodiscard]] std::string formatDsn(const Dsn &dsn);

} // namespace countersign
