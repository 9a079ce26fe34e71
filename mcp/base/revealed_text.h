#pragma once

#include <QList>
#include <QString>

#include <string>

namespace countersign {

struct TextRun {
    QString text;
    bool isMarker = false; // Stands for a character that could not be seen, as in ‹U+202E›.
};

// Unlike QString::fromUtf8(), it keeps a leading U+FEFF.
[[nodiscard]] QString decodedUtf8(std::string_view text);

// Splits off every character that is invisible, changes direction or passes for a space or a line
// break. Only the space, the tab and the line feed stay as they are; CR LF counts as a line feed,
// except in a value that will be stored.
[[nodiscard]] QList<TextRun> revealedRuns(QStringView text, bool isValue = false);
[[nodiscard]] std::string revealedUtf8(std::string_view text, bool isValue = false);

} // namespace countersign
