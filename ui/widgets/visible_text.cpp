#include "ui/widgets/visible_text.h"

namespace countersign::ui {

QString qt(std::string_view text)
{
    return decodedUtf8(text);
}

QString revealed(std::string_view text)
{
    return qt(revealedUtf8(text));
}

QString plainToolTip(const QString &text)
{
    return text.isEmpty()
               ? text
               : "<p style='white-space:pre-wrap'>" + text.left(2000).toHtmlEscaped() + "</p>";
}

} // namespace countersign::ui
