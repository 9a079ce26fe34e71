#pragma once

#include "mcp/audit/audit_entry.h"
#include "mcp/gate/connection.h"

namespace countersign {

class AuditLog;

// Where a write would go, as the person is shown it. An approval is for this and nothing else.
struct WriteTarget {
    std::string connection;
    Environment environment = Environment::Production;
    sql::Dialect dialect = sql::Dialect::Sqlite;
    std::string location;
    std::string dsnSha256;

    bool operator==(const WriteTarget &) const = default;
};

using OwnWork = std::function<Result<>(Session &, const Limits &)>;

// An approved transaction on one pinned session. A failed statement ends it, and so does destroying
// it; only commit() keeps anything. Results are JSON text.
class Transaction {
public:
    struct Written {
        std::string json;
        long long rowCount = 0;
    };

    // Stands between an admitted write and the session, to look at rows before and after it.
    using Witness = std::function<Result<long long>(const sql::Admitted &, RowSink &, Session &,
                                                    const Limits &)>;

    Transaction(const CallContext &call, std::string approvalId,
                std::shared_ptr<Connection> connection, WriteTarget target,
                SessionPool::Lease lease, AuditLog &audit);
    ~Transaction();

    [[nodiscard]] Result<std::string> query(const sql::Statement &statement,
                                            std::optional<size_t> maxBytes = {});
    [[nodiscard]] Result<Written> write(const sql::Statement &statement,
                                        std::optional<size_t> maxBytes = {},
                                        const Witness &witness = {});
    // Lends the session to statements of our own, which are not logged. A failure of `work` ends
    // the transaction.
    [[nodiscard]] Result<> lend(const OwnWork &work);
    // For rows that our own statements wrote.
    void countWritten(long long rows) { m_rowsWritten += rows; }
    [[nodiscard]] const Caller &caller() const { return *m_call.caller; }
    [[nodiscard]] const std::string &approvalId() const { return m_approvalId; }
    [[nodiscard]] const WriteTarget &target() const { return m_target; }
    // From now on the statements share one query_timeout_seconds, where each had its own.
    void shareTimeLimit() { m_sharedStart = Limits::Clock::now(); }
    // `note` goes into the audit log.
    [[nodiscard]] Result<> commit(std::string_view note = {});
    // Safe from any thread: it stops a running statement. Later calls fail with `reason`.
    void rollBack(const Error &reason);

private:
    struct ForwardStop {
        std::stop_source target;
        void operator()() const { target.request_stop(); }
    };

    [[nodiscard]] Result<Written> run(const sql::Statement &statement, sql::Effect effect,
                                      std::optional<size_t> maxBytes, const Witness &witness);
    [[nodiscard]] Limits nextLimits() const;
    [[nodiscard]] AuditEntry entry(std::span<const sql::Statement> statements) const;
    tl::unexpected<Error> abort(const Error &reason);

    const CallContext m_call;
    const std::string m_approvalId;
    const std::shared_ptr<Connection> m_connection;
    const WriteTarget m_target;
    AuditLog &m_audit;
    std::stop_source m_stop;
    std::stop_callback<ForwardStop> m_stopWithCall;

    std::mutex m_mutex;
    std::optional<SessionPool::Lease> m_lease;
    Error m_whyEnded{Error::Code::Invalid, "The transaction is already committed."};
    long long m_rowsWritten = 0;
    std::optional<Limits::Clock::time_point> m_sharedStart;
};

} // namespace countersign
