#include "mcp/base/revealed_text.h"

#include <QStringDecoder>

#include <algorithm>

namespace countersign {
namespace {

// Letters, marks and symbols that fonts draw as nothing.
constexpr std::pair<char32_t, char32_t> blankRanges[] = {
    {0x034F, 0x034F}, {0x115F, 0x1160},   {0x17B4, 0x17B5},  {0x180B, 0x180F},
    {0x2800, 0x2800}, {0x3164, 0x3164},   {0xFE00, 0xFE0F},  {0xFFA0, 0xFFA0},
    {0xFFFC, 0xFFFC}, {0x1D159, 0x1D159}, {0xE0100, 0xE01EF}};

// More than this on one letter can be stacked over the lines around it.
constexpr int maxCombiningMarks = 3;

bool isInvisible(char32_t c)
{
    if (c < 0x7F)
        return c < ' ' && c != '\n' && c != '\t';
    const QChar::Category category = QChar::category(c);
    return (category >= QChar::Separator_Space && category <= QChar::Other_NotAssigned)
           || std::ranges::any_of(blankRanges, [c](const auto &range) {
                  return c >= range.first && c <= range.second;
              });
}

} // namespace

QString decodedUtf8(std::string_view text)
{
    using Flag = QStringDecoder::Flag;
    return QStringDecoder(QStringDecoder::Utf8,
                          Flag::Stateless | Flag::ConvertInitialBom)(QByteArrayView(text));
}

QList<TextRun> revealedRuns(QStringView text, bool isValue)
{
    QList<TextRun> runs;
    const auto append = [&runs](QStringView part, bool isMarker) {
        if (runs.isEmpty() || runs.back().isMarker != isMarker)
            runs.append({{}, isMarker});
        runs.back().text += part;
    };
    int marks = 0;
    for (qsizetype i = 0; i < text.size();) {
        const bool isPair =
            text[i].isHighSurrogate() && i + 1 < text.size() && text[i + 1].isLowSurrogate();
        const char32_t c =
            isPair ? QChar::surrogateToUcs4(text[i], text[i + 1]) : text[i].unicode();
        const QStringView character = text.sliced(i, isPair ? 2 : 1);
        i += character.size();
        marks = c > 0x7F && QChar::isMark(c) ? marks + 1 : 0;
        if (c == '\r' && !isValue && text.sliced(i).startsWith(u'\n'))
            continue;
        if (isInvisible(c) || marks > maxCombiningMarks)
            append(QString("‹U+" + QString::number(c, 16).toUpper().rightJustified(4, u'0') + "›"),
                   true);
        else
            append(character, false);
    }
    return runs;
}

std::string revealedUtf8(std::string_view text, bool isValue)
{
    QString shown;
    for (const TextRun &run : revealedRuns(decodedUtf8(text), isValue))
        shown += run.text;
    return shown.toStdString();
}

} // namespace countersign
