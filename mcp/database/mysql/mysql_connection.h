#pragma once

#include "mcp/database/mysql/mysql_link.h"

namespace countersign {

inline constexpr std::string_view mySqlSystemSchemas =
    "'information_schema', 'mysql', 'performance_schema', 'sys'";

// A link whose session settings are ours, and whose statements end when their limits say so.
class MySqlConnection {
public:
    // What the server is told before a statement.
    struct Settings {
        bool mayWrite = false;
        size_t rowsWanted = Limits().rowsWanted;
        std::chrono::seconds timeout{};

        bool operator==(const Settings &) const = default;
    };

    [[nodiscard]] static Result<std::unique_ptr<MySqlConnection>>
    open(const Dsn &dsn, const SessionOptions &options, const Limits &limits);

    MySqlConnection(MySqlLink link, Dsn dsn, const SessionOptions &options);

    [[nodiscard]] bool isAlive() const { return m_isAlive; }
    [[nodiscard]] const MySqlLink &link() const { return m_link; }
    // These two are as of the server's last answer that was no error.
    [[nodiscard]] bool isInTransaction() const
    {
        return (m_link.handle()->server_status & SERVER_STATUS_IN_TRANS) != 0;
    }
    [[nodiscard]] bool hasWarnings() const { return mysql_warning_count(m_link.handle()) > 0; }
    [[nodiscard]] const std::string &defaultSchema() const { return m_dsn.database; }

    // Costs no round trip if `settings` are those of the call before.
    [[nodiscard]] Result<> apply(const Settings &settings, const Limits &limits);
    // A stored function may have changed any of them.
    void distrustSettings() { m_applied.reset(); }
    // Has the server forget all that a call left behind, without waiting for it.
    void reset();

    // Only if it was opened for roles. It is then in no database until it is told to use one.
    [[nodiscard]] const std::string &role() const { return m_role; }
    [[nodiscard]] Result<> setRole(const std::string &role, const Limits &limits);
    // Does not wait for the server, and nothing runs until that has agreed.
    void dropRole();

    // A short statement of our own.
    [[nodiscard]] Result<std::vector<Row>> query(std::string_view text, const Limits &limits);
    // The same, but its answer is awaited a little past the limits.
    [[nodiscard]] Result<> commit(const Limits &limits);
    [[nodiscard]] Result<> prepare(const sql::Admitted &statement, const Limits &limits);

    // What to do with rows that the sink does not want.
    enum class Surplus { Drain, HangUpIfMany };
    // Returns the number of rows affected or fetched.
    [[nodiscard]] Result<long long> execute(const sql::Admitted &statement, RowSink &sink,
                                            Surplus surplus, const Limits &limits);
    // What the server said of the last statement that execute() ran, if that gave no rows.
    [[nodiscard]] const std::string &lastSummary() const { return m_lastSummary; }
    // A query of our own, with parameters.
    [[nodiscard]] Result<std::vector<Row>> collect(std::string text, std::vector<sql::Value> params,
                                                   const Limits &limits);

private:
    using Statement = std::unique_ptr<MYSQL_STMT, decltype(&mysql_stmt_close)>;

    Result<> learnDefaults(const Limits &limits);
    [[nodiscard]] std::string settingsSql(const Settings &settings) const;
    void sendRole();
    Result<> awaitReset(const Limits &limits);
    Result<long long> fetch(MYSQL_STMT *statement, RowSink &sink, Surplus surplus,
                            const Limits &limits);
    Result<> drainLaterResults(MYSQL_STMT *statement, const Limits &limits);
    Result<> noteWhatWasCut(RowSink &sink, const Limits &limits);
    tl::unexpected<Error> failure(MYSQL_STMT *statement, const Limits &limits);
    tl::unexpected<Error> failure(Error error, const Limits &limits);
    void hangUp();

    MySqlLink m_link;
    Statement m_closesWithReset{nullptr, &mysql_stmt_close};
    const Dsn m_dsn;
    const SessionOptions m_options;
    const unsigned long m_threadId;
    std::string m_serverIdentity;
    std::string m_role;
    std::string m_sqlMode;
    std::string m_timeZone;
    std::string m_lastSummary;
    Settings m_forReading;
    std::optional<Settings> m_applied;
    int m_unreadReplies = 0;
    bool m_isAlive = true;
};

} // namespace countersign
