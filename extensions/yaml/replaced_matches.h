#pragma once

#include <QRegularExpression>

#include <functional>
#include <string>

namespace countersign {

// `replacement` gets each match's first group. What it gives is not searched again.
[[nodiscard]] inline std::string
replacedMatches(const QString &text, const QRegularExpression &pattern,
                const std::function<std::string(const QString &)> &replacement)
{
    std::string result;
    qsizetype copied = 0;
    for (const QRegularExpressionMatch &match : pattern.globalMatch(text)) {
        result += text.mid(copied, match.capturedStart() - copied).toStdString()
                  + replacement(match.captured(1));
        copied = match.capturedEnd();
    }
    return result + text.mid(copied).toStdString();
}

} // namespace countersign
