#pragma once

#include "mcp/audit/audit_entry.h"

#include <QString>

class QSqlDatabase;

namespace countersign {

// The audit log's file. Each entry's hash covers the entry and the hash before it.
// It must stay on the thread that opened it.
class AuditStore {
public:
    enum class Access { Read, Append };

    [[nodiscard]] static Result<std::unique_ptr<AuditStore>> open(const QString &path,
                                                                  Access access);
    ~AuditStore();

    // All or none; on disk when it returns.
    [[nodiscard]] Result<> append(std::span<const AuditEntry> entries);

    // Gives each entry, oldest first, as one line of JSON.
    [[nodiscard]] Result<> exportLines(const std::function<void(std::string_view)> &onLine) const;
    // Returns the number of entries, or names the first that breaks the chain.
    [[nodiscard]] Result<long long> verify() const;

private:
    using Visitor = std::function<Result<>(const std::string &json, const std::string &hash)>;

    explicit AuditStore(QString path);
    [[nodiscard]] QSqlDatabase database() const;
    [[nodiscard]] Result<> prepareForAppending();
    [[nodiscard]] Result<> forEach(const Visitor &visit) const;

    QString m_path;
    QString m_connectionName;
    long long m_lastId = 0;
    std::string m_lastHash;
};

} // namespace countersign
