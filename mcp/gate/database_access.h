#pragma once

#include "mcp/gate/connection_directory.h"
#include "mcp/gate/transaction.h"

namespace countersign {

class ClientDirectory;

inline constexpr std::chrono::seconds previewTimeLimit{5};

struct ConnectionOverview {
    ConnectionSettings settings;
    Result<sql::Dialect> dialect;
    bool mayWrite = false;
};

struct ConnectionFacts {
    ConnectionSettings settings;
    Dsn dsn;
    // As it was given, with its secrets. Empty for a caller who must not act as that account.
    std::string dsnText;
};

// The one gate. Tools, extensions and the window reach a database only through it, and it
// classifies, authorises, limits and audits. Its calls block. An empty connection name means the
// caller's only one. Under impersonation, every session that it uses or lends has the user's role.
class DatabaseAccess {
public:
    using Inspection = std::function<Result<>(Catalog &, const ConnectionSettings &)>;

    DatabaseAccess(const ConnectionDirectory &connections, const ClientDirectory &clients,
                   AuditLog &audit, bool takesDsnArguments);

    // Fails unless this server was started to take a DSN from its callers.
    [[nodiscard]] Result<> checkDsnArgumentsAllowed() const;

    // These two touch no database and no keychain.
    [[nodiscard]] std::vector<std::string> connectionNames(const CallContext &call) const;
    [[nodiscard]] bool mayWriteSomewhere(const CallContext &call) const;

    [[nodiscard]] Result<std::vector<ConnectionOverview>> overview(const CallContext &call) const;

    // Reads the DSN, and does not touch the database.
    [[nodiscard]] Result<ConnectionFacts> facts(const CallContext &call,
                                                std::string_view connection) const;

    // The result as JSON text, within `maxBytes` or else the connection's own limit.
    [[nodiscard]] Result<std::string> query(const CallContext &call, std::string_view connection,
                                            const sql::Statement &statement,
                                            std::optional<size_t> maxBytes = {});
    // `inspection` may run a second time, if the first found its session dead.
    [[nodiscard]] Result<> inspect(const CallContext &call, std::string_view connection,
                                   const Inspection &inspection);

    // Refuses whatever no approval could allow. Runs nothing and locks nothing.
    [[nodiscard]] Result<WriteTarget> checkWrite(const CallContext &call,
                                                 std::string_view connection,
                                                 std::span<const sql::Statement> statements);
    // Lends a session that can only read, for a preview.
    [[nodiscard]] Result<> lookAhead(const CallContext &call, const WriteTarget &target,
                                     const OwnWork &work);
    // For an approved write. Checks again what may have changed while the person was deciding.
    [[nodiscard]] Result<std::unique_ptr<Transaction>>
    begin(const CallContext &call, const WriteTarget &target, const std::string &approvalId,
          Session::OnRace onRace = Session::OnRace::Conflict);

    // As checkWrite(), for one DDL or maintenance statement.
    [[nodiscard]] Result<WriteTarget> checkAdmin(const CallContext &call,
                                                 std::string_view connection,
                                                 const sql::Statement &statement);
    // Runs and commits it, once approved. Checks again what may have changed since.
    [[nodiscard]] Result<Transaction::Written> administer(const CallContext &call,
                                                          const WriteTarget &target,
                                                          const std::string &approvalId,
                                                          const sql::Statement &statement);

private:
    [[nodiscard]] Result<sql::AdminStatement> admitAdmin(const CallContext &call,
                                                         const Connection &connection,
                                                         sql::Dialect dialect,
                                                         const sql::Statement &statement) const;
    [[nodiscard]] Result<std::shared_ptr<Connection>> authorize(const CallContext &call,
                                                                std::string_view name,
                                                                sql::Effect effect,
                                                                AuditEntry &entry) const;
    // The same for a write, and only while the connection is the one that the person is shown.
    [[nodiscard]] Result<std::shared_ptr<Connection>>
    reauthorize(const CallContext &call, const WriteTarget &target, AuditEntry &entry) const;

    const ConnectionDirectory &m_connections;
    const ClientDirectory &m_clients;
    AuditLog &m_audit;
    const bool m_takesDsnArguments;
};

} // namespace countersign
