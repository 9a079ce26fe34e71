#pragma once

#include "mcp/database/catalog.h"
#include "mcp/database/rows.h"
#include "mcp/database/work_limits.h"
#include "mcp/sql/statement.h"

#include <functional>
#include <memory>

namespace countersign {

namespace sql {
struct AdminStatement;
}

// DDL that waits for a lock holds up everyone who comes after it.
inline constexpr std::chrono::seconds adminLockWait{3};

// One native connection; all that an engine implements, with its Catalog. It is used by one thread
// at a time, though not always the same one.
//
// Every call blocks, and ends within a second of its Limits saying so, with the statement stopped
// on the server. A cancel that comes late never reaches the next call.
class Session {
public:
    virtual ~Session() = default;

    // For a session that was opened for roles: all that follows runs as `role`, until dropRole().
    // Refuses a role that is not exactly that, or that no rights or policies would bind. It looks
    // afresh each time, since roles change while sessions are pooled.
    [[nodiscard]] virtual Result<> assumeRole(const std::string &role, const Limits &limits);
    // Outside a transaction.
    virtual void dropRole() {}

    // Inside the open transaction if there is one; else in one of its own that the engine holds
    // read-only. Stops fetching once the sink has had enough.
    [[nodiscard]] virtual Result<> read(const sql::Admitted &statement, RowSink &sink,
                                        const Limits &limits) = 0;

    // Has the engine prepare a write. Runs nothing, and locks no row.
    [[nodiscard]] virtual Result<> check(const sql::Admitted &statement, const Limits &limits) = 0;

    // What a transaction does about a row that another writer changes meanwhile, on engines that
    // would not simply wait for it.
    enum class OnRace { Conflict, TakeLatest };
    [[nodiscard]] virtual Result<> begin(const Limits &limits, OnRace onRace) = 0;
    // Returns the number of rows affected. Runs to its end even if the sink has had enough.
    [[nodiscard]] virtual Result<long long> write(const sql::Admitted &statement, RowSink &sink,
                                                  const Limits &limits) = 0;
    // Right after write(): those of an UPDATE's rows that got other values, if the engine says.
    [[nodiscard]] virtual std::optional<long long> rowsAlteredByUpdate() const { return {}; }
    // A statement of our own in the open transaction. It may lock rows, and the sink is told no
    // columns. A query that the engine rejects leaves the transaction open.
    [[nodiscard]] virtual Result<long long> runOwn(const sql::Admitted &statement, RowSink &sink,
                                                   const Limits &limits);
    // Runs `trial` in the open transaction and takes back all that it did, also after a statement
    // that the engine rejected. Fails only if the transaction cannot go on.
    [[nodiscard]] Result<> rehearse(const std::function<void()> &trial, const Limits &limits);
    // Ends the transaction either way. Only CommitUnknown leaves the outcome in doubt.
    [[nodiscard]] virtual Result<> commit(const Limits &limits) = 0;
    virtual void rollback() = 0;
    // After a rollback or a failed commit: whether changes may remain all the same, as they do in
    // MySQL's non-transactional tables.
    [[nodiscard]] virtual bool keptWrites() const { return false; }

    // As check(), for DDL or maintenance.
    [[nodiscard]] virtual Result<> checkAdmin(const sql::AdminStatement &statement,
                                              const Limits &limits);
    // Runs and commits it, and waits for no lock longer than adminLockWait. Only CommitUnknown
    // means that some or all of it may have taken effect.
    [[nodiscard]] virtual Result<long long> administer(const sql::AdminStatement &statement,
                                                       RowSink &sink, const Limits &limits);

    // Whether the next call may have it: still connected, as far as is known without a round trip,
    // and with no transaction or state left over.
    [[nodiscard]] virtual bool isReusable() = 0;

    [[nodiscard]] virtual std::unique_ptr<Catalog> catalog(const Limits &limits) = 0;

    // Runs a read of our own, with the engine's own placeholders, and keeps all of its rows.
    [[nodiscard]] Result<std::vector<Row>> collect(std::string text, std::vector<sql::Value> params,
                                                   const Limits &limits);

protected:
    // SAVEPOINT or ROLLBACK TO.
    [[nodiscard]] virtual Result<> runSavepointCommand(const char *text, const Limits &limits);
};

// "?, ?, ?"
[[nodiscard]] std::string placeholderList(size_t count);

// For a statement after which the session no longer has the user's role.
[[nodiscard]] tl::unexpected<Error> refuseSwitchedRole(std::string_view role);

} // namespace countersign
