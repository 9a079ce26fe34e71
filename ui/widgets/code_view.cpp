#include "ui/widgets/code_view.h"

#include "mcp/base/text.h"
#include "ui/style/theme.h"
#include "ui/widgets/visible_text.h"

namespace countersign::ui {

CodeView::CodeView(const QString &accessibleName)
{
    setAccessibleName(accessibleName);
    setProperty("role", "code");
    setReadOnly(true);
    setTabChangesFocus(true);
    setFont(codeFont());
    setTabStopDistance(QFontMetricsF(codeFont()).horizontalAdvance("  "));
    document()->setDocumentMargin(8);
}

void CodeView::setReply(std::string_view reply)
{
    constexpr size_t maxBytesShown = 128 << 10;
    const std::string_view shown = utf8Prefix(reply, maxBytesShown);
    // A line for each row: laying out one long line takes far longer.
    QString text = revealed(shown).replace("],[", "],\n[");
    if (shown.size() < reply.size())
        text += QString("\n… and %L1 more bytes, not shown here.").arg(reply.size() - shown.size());
    setWordWrapMode(QTextOption::WrapAnywhere);
    setPlainText(text);
}

} // namespace countersign::ui
