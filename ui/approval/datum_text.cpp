#include "ui/approval/datum_text.h"

#include "mcp/base/text.h"
#include "ui/widgets/visible_text.h"

namespace countersign::ui {
namespace {

constexpr std::string_view emptyText = "empty text";
constexpr size_t briefBytes = 120;
constexpr size_t bytesThatAlwaysFit = 20;
constexpr size_t bytesBeforeChange = 8;

bool passesForAnother(std::string_view text)
{
    return text.empty() || text == emptyText || trimmed(text) != text
           || equalsIgnoringCase(text, "null") || text.starts_with("\\x") || text.starts_with('\'')
           || text.starts_with("≈");
}

CellText::Value valueText(const Datum &datum, const Datum &other, size_t from, size_t most)
{
    using enum Datum::Kind;
    if (datum.kind == Text && datum.text.empty())
        return {Null, qt(emptyText)};
    const std::string_view rest = std::string_view(datum.text).substr(from);
    const std::string_view part =
        datum.kind == Binary ? rest.substr(0, most / 2) : utf8Prefix(rest, most);
    QString text = from > 0 ? "…" : "";
    for (const TextRun &run : revealedRuns(datum.kind == Binary ? qt(toHex(part)) : qt(part), true))
        text += run.text;
    text += part.size() < rest.size() ? "…" : "";

    const bool differsOnlyInKind = datum.kind != other.kind && datum.text == other.text;
    if ((datum.kind == Text && differsOnlyInKind)
        || ((datum.kind == Text || datum.kind == Unconverted) && passesForAnother(datum.text)))
        text = "'" + text + "'";
    switch (datum.kind) {
    case Null:
        return {Null, "NULL"};
    case Binary:
        return {Binary, "\\x" + text};
    case Unconverted:
        return {Unconverted, "≈ " + text};
    case SetAtCommit:
        return {SetAtCommit, text.isEmpty() ? "set at commit" : "set at commit: " + text};
    default:
        return {datum.kind, text};
    }
}

size_t startNearChange(const Datum &before, const Datum &after)
{
    const std::string &a = before.text;
    const std::string &b = after.text;
    const auto same = size_t(std::ranges::mismatch(a, b).in1 - a.begin());
    if (before.kind == Datum::Kind::Number || std::max(a.size(), b.size()) <= bytesThatAlwaysFit
        || same <= bytesBeforeChange + 2)
        return 0;
    if (before.kind == Datum::Kind::Binary)
        return same - 2;
    return utf8Prefix(a, same - bytesBeforeChange).size();
}

CellText cellText(const RowChange &row, size_t column, bool isBrief)
{
    const size_t most = isBrief ? briefBytes : std::string::npos;
    const Datum &value = lastValue(row, column);
    if (!isChanged(row, column))
        return {{}, valueText(value, value, 0, most)};
    const Datum &old = row.before[column];
    const size_t from = isBrief ? startNearChange(old, value) : 0;
    return {valueText(old, value, from, most), valueText(value, old, from, most)};
}

} // namespace

CellText CellText::brief(const RowChange &row, size_t column)
{
    CellText cell = cellText(row, column, true);
    const auto flatten = [](Value &value) { value.text.replace(u'\n', u'↵').replace(u'\t', u'⇥'); };
    flatten(cell.value);
    if (cell.old)
        flatten(*cell.old);
    return cell;
}

CellText CellText::whole(const RowChange &row, size_t column)
{
    return cellText(row, column, false);
}

QString CellText::joined() const
{
    return old ? old->text + " → " + value.text : value.text;
}

bool isChanged(const RowChange &row, size_t column)
{
    return row.isUpdate() && row.before[column] != row.after[column];
}

const Datum &lastValue(const RowChange &row, size_t column)
{
    return (row.isDelete() ? row.before : row.after)[column];
}

} // namespace countersign::ui
