#pragma once

#include <QList>
#include <QString>

#include <string_view>

namespace countersign::ui {

// Unlike QString::fromUtf8(), it keeps a leading U+FEFF.
[[nodiscard]] QString qt(std::string_view text);

struct TextRun {
    QString text;
    bool isMarker = false; // Stands for a character that could not be seen, as in ‹U+202E›.
};

// Splits off every character that is invisible, changes direction or passes for a space or a line
// break. Only the space, the tab and the line feed stay as they are; CR LF counts as a line feed,
// except in a value that will be stored.
[[nodiscard]] QList<TextRun> revealedRuns(QStringView text, bool isValue = false);
[[nodiscard]] QString revealed(std::string_view text);

// Qt guesses whether a tooltip is HTML, so text from outside must be made so.
[[nodiscard]] QString plainToolTip(const QString &text);

} // namespace countersign::ui
