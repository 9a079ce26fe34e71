#pragma once

#include <QVariantList>

#include <memory>
#include <string>

struct sqlite3;
struct sqlite3_stmt;

namespace countersign {

// A statement on the audit log's file, and its current row. After a failure, the database has the
// message.
class AuditStatement {
public:
    AuditStatement(sqlite3 *database, const std::string &sql);

    // The first is `:1` in the SQL, which need not use them all.
    void bind(const QVariantList &arguments);
    // For the next `?`. Text must outlive the run.
    void bindNext(std::string_view text);
    void bindNext(long long number);

    // Whether there is another row. If not, it is ready to be bound and run again.
    [[nodiscard]] bool step();
    [[nodiscard]] bool hasFailed() const { return m_hasFailed; }

    // NULL reads as 0, or as no text.
    [[nodiscard]] long long integer(int column) const;
    [[nodiscard]] std::string_view bytes(int column) const;
    // Null, an integer or a string.
    [[nodiscard]] QVariant value(int column) const;

private:
    void note(int status);

    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt *)> m_statement;
    int m_bound = 0;
    bool m_hasFailed = false;
};

} // namespace countersign
