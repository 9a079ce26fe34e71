#pragma once

#include "mcp/sql/statement.h"

#include <QPlainTextEdit>

namespace countersign::ui {

class SqlEditor final : public QPlainTextEdit {
public:
    SqlEditor();

    void setDialect(sql::Dialect dialect);
    // As typed: toPlainText() would turn a no-break space into a plain one.
    [[nodiscard]] std::string sql() const;

private:
    class Highlighter;
    void changeEvent(QEvent *event) override;

    Highlighter *m_highlighter;
};

} // namespace countersign::ui
