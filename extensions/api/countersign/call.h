#pragma once

#include <countersign/database.h>

#include <optional>

namespace countersign::sdk {

// Shown to the person as a table, in this order.
using Details = std::vector<std::pair<std::string, Json>>;

// One call's access to a database. Do not keep it past the call.
class ToolContext {
public:
    ToolContext(std::shared_ptr<DatabaseAccess> database, std::string databaseName,
                std::string sourceDsn, std::function<void()> release);
    ToolContext(ToolContext &&other) noexcept;
    ToolContext &operator=(ToolContext &&) = delete;
    ~ToolContext() { close(); }

    // The same database as the built-in tools would use, through the same gate.
    [[nodiscard]] DatabaseAccess &database() const { return *m_database; }
    // Empty if the DSN names none.
    [[nodiscard]] const std::string &databaseName() const { return m_databaseName; }
    // The connection's own DSN, with its password. Empty without the grant connection:source-dsn,
    // and for a user whose statements run as their own role.
    [[nodiscard]] const std::string &sourceDsn() const { return m_sourceDsn; }
    // Rolls back what is open, and makes further use fail. Calling it again does nothing.
    void close() noexcept;

private:
    std::shared_ptr<DatabaseAccess> m_database;
    std::string m_databaseName;
    std::string m_sourceDsn;
    std::function<void()> m_release;
};

// One call to a tool, resource or prompt. Valid, on the handler's thread, until the handler
// returns.
class Call {
public:
    static constexpr std::chrono::seconds defaultConfirmationTimeout{60};

    virtual ~Call();

    // The user's database role, under impersonation. Nothing means unknown; it is no decision about
    // rights.
    [[nodiscard]] virtual std::optional<std::string> currentUser() const = 0;
    // Those on the caller's token. Empty with no token, or on a read-only connection.
    [[nodiscard]] virtual std::vector<std::string> currentScopes() const = 0;
    [[nodiscard]] bool hasScope(std::string_view scope) const;

    [[nodiscard]] virtual DatabaseAccess &database() = 0;
    // `dsnArgument` is the tool's index_dsn, if any. Throws where the server takes none, and if the
    // caller has no such connection.
    [[nodiscard]] virtual ToolContext resolve(const std::string &dsnArgument = {}) = 0;

    // Blocks until the person has answered. True only if they approved, which covers one
    // transaction.
    [[nodiscard]] virtual bool
    requestWriteConfirmation(const std::string &description, const Details &details = {},
                             std::chrono::seconds timeout = defaultConfirmationTimeout) = 0;
    // After a false from the above: what to tell the agent, with the person's note if they left
    // one.
    [[nodiscard]] virtual std::string whyNotConfirmed() const = 0;

    [[nodiscard]] virtual bool isCancelled() const = 0;
    // `progress` must rise each time.
    virtual void reportProgress(double progress, std::optional<double> total = {},
                                std::string_view message = {}) = 0;
    // To the Extensions page, and to a client that asked for `level`: "debug", "info", "warning",
    // "error", …
    virtual void log(std::string_view level, std::string_view message) = 0;
};

} // namespace countersign::sdk
