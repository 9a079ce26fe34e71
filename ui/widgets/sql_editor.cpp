#include "ui/widgets/sql_editor.h"

#include "ui/style/theme.h"
#include "ui/widgets/sql_styles.h"
#include "ui/widgets/visible_text.h"

#include <QSyntaxHighlighter>

namespace countersign::ui {

// Line by line: a line in which a string or comment stays open is left plain.
class SqlEditor::Highlighter final : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

    sql::Dialect dialect = sql::Dialect::Sqlite;

private:
    void highlightBlock(const QString &line) override
    {
        const std::string text = line.toStdString();
        const char *counted = text.data();
        int position = 0;
        for (const sql::Token &token :
             sql::tokenize(dialect, text).value_or(std::vector<sql::Token>())) {
            position += int(qt({counted, token.text.data()}).size());
            counted = token.text.data();
            setFormat(position, int(qt(token.text).size()), formatOf(styleOf(token)));
        }
    }
};

SqlEditor::SqlEditor() : m_highlighter(new Highlighter(document()))
{
    setAccessibleName("Query");
    setTabChangesFocus(true);
    setFont(codeFont());
    document()->setDocumentMargin(6);
}

void SqlEditor::setDialect(sql::Dialect dialect)
{
    if (std::exchange(m_highlighter->dialect, dialect) != dialect)
        m_highlighter->rehighlight();
}

std::string SqlEditor::sql() const
{
    return document()
        ->toRawText()
        .replace(QChar::ParagraphSeparator, '\n')
        .replace(QChar::LineSeparator, '\n')
        .toStdString();
}

void SqlEditor::changeEvent(QEvent *event)
{
    if (event->type() == QEvent::StyleChange)
        m_highlighter->rehighlight();
    QPlainTextEdit::changeEvent(event);
}

} // namespace countersign::ui
