#pragma once

#include "mcp/audit/audit_entry.h"
#include "mcp/audit/audit_statement.h"

#include <QString>

namespace countersign {

// Reads have a chain of their own, so that no number of them pushes a write out of the log.
enum class Chain { Main, Reads };
inline constexpr Chain bothChains[] = {Chain::Main, Chain::Reads};

[[nodiscard]] constexpr std::string_view tableOf(Chain chain)
{
    return chain == Chain::Main ? "entries" : "reads";
}

struct StoredEntry {
    long long id = 0; // Counts through both chains.
    AuditEntry entry;
    std::string hash;
    Chain chain = Chain::Main;

    // What the hash covers, after the hash before it.
    [[nodiscard]] std::string json() const;
    // That, with the hash.
    [[nodiscard]] std::string exportedLine() const;
};

[[nodiscard]] long long microsecondsOf(AuditEntry::Clock::time_point time);
[[nodiscard]] std::string utcText(AuditEntry::Clock::time_point time);

// The audit log's file. It must stay on the thread that opened it.
class AuditStore {
public:
    enum class Access { Read, Append };
    // These return whether to go on.
    using RowVisitor = std::function<bool(const AuditStatement &)>;
    using EntryVisitor = std::function<bool(StoredEntry &&)>;

    // For appending, it upgrades a file of an earlier format.
    [[nodiscard]] static Result<std::unique_ptr<AuditStore>> open(const QString &path,
                                                                  Access access);

    // All or none; on disk when it returns, or when the enclosing transact() does.
    [[nodiscard]] Result<> append(std::span<const AuditEntry> entries);
    // Removes a chain's entries up to and with that one, and says so in that chain.
    [[nodiscard]] Result<> removeUpTo(Chain chain, long long lastRemovedId);
    [[nodiscard]] Result<long long> bytesIn(Chain chain) const;

    // Gives each entry, oldest first, as one line of JSON.
    [[nodiscard]] Result<> exportLines(const std::function<void(std::string_view)> &onLine) const;
    // Returns the number of entries, or says where the log was altered.
    [[nodiscard]] Result<long long> verify(const std::stop_token &stop = {}) const;

    // The rest is for the files of this folder. `:1` in SQL stands for the first argument.

    [[nodiscard]] Result<> transact(const std::function<Result<>()> &work);
    [[nodiscard]] Result<> run(const std::string &sql, const QVariantList &arguments = {},
                               const RowVisitor &visit = {}) const;
    // The first column of the first row; null if there is none.
    [[nodiscard]] Result<QVariant> value(const std::string &sql,
                                         const QVariantList &arguments = {}) const;
    // `clauses` follow WHERE. Statements and details are cut at `maxBytes`, unless that is 0.
    [[nodiscard]] Result<> read(Chain chain, std::string_view clauses,
                                const QVariantList &arguments, const EntryVisitor &visit,
                                int maxBytes = 0) const;
    // Both chains, oldest first.
    [[nodiscard]] Result<> readAll(std::string_view condition, const QVariantList &arguments,
                                   const EntryVisitor &visit) const;

    // What the log remembers between runs, outside the chains.
    [[nodiscard]] Result<QVariant> note(const QString &name) const;
    [[nodiscard]] Result<> setNote(const QString &name, const QVariant &value);

private:
    explicit AuditStore(QString path);
    [[nodiscard]] tl::unexpected<Error> lastError() const;
    [[nodiscard]] Result<> prepareForAppending();
    [[nodiscard]] Result<> upgrade();
    [[nodiscard]] Result<long long> lastId() const;
    [[nodiscard]] Result<> extend(Chain chain, std::span<const AuditEntry> entries,
                                  const std::function<bool(const AuditEntry &)> &belongs,
                                  long long previousId);
    [[nodiscard]] Result<> account(Chain chain, long long afterId);

    QString m_path;
    std::unique_ptr<sqlite3, int (*)(sqlite3 *)> m_database;
    Access m_access = Access::Read;
    int m_format = 0;
    bool m_isInTransaction = false;
};

} // namespace countersign
