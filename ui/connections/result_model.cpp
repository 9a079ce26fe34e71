#include "ui/connections/result_model.h"

#include "mcp/base/text.h"
#include "ui/style/theme.h"
#include "ui/widgets/visible_text.h"

#include <nlohmann/json.hpp>

namespace countersign::ui {
namespace {

QString shownText(const Json &cell, size_t maxBytes)
{
    if (!cell.is_string())
        return cell.is_null() ? "NULL" : qt(toJsonText(cell));
    const auto &text = cell.get_ref<const std::string &>();
    return text.empty()
               ? "empty"
               : revealed(utf8Prefix(text, maxBytes)) + (text.size() > maxBytes ? "…" : "");
}

// A decimal arrives as text, so only its column's type tells.
bool isNumberColumn(const Json &reply, size_t column)
{
    const auto &type = member(reply, "column_types").at(column);
    for (const char *name : {"numeric", "decimal"}) {
        if (type.is_string() && startsWithIgnoringCase(type.get_ref<const std::string &>(), name))
            return true;
    }
    return std::ranges::any_of(member(reply, "rows"),
                               [column](const Json &row) { return row.at(column).is_number(); });
}

QFont italics()
{
    QFont font;
    font.setItalic(true);
    return font;
}

} // namespace

void ResultModel::setReply(std::shared_ptr<const Json> reply)
{
    beginResetModel();
    m_reply = std::move(reply);
    m_alignments.clear();
    for (int column = 0; column < columnCount(); ++column)
        m_alignments.push_back(
            Qt::AlignVCenter | (isNumberColumn(*m_reply, column) ? Qt::AlignRight : Qt::AlignLeft));
    endResetModel();
}

int ResultModel::rowCount(const QModelIndex &parent) const
{
    return m_reply && !parent.isValid() ? int(member(*m_reply, "rows").size()) : 0;
}

int ResultModel::columnCount(const QModelIndex &parent) const
{
    return m_reply && !parent.isValid() ? int(member(*m_reply, "columns").size()) : 0;
}

QVariant ResultModel::data(const QModelIndex &index, int role) const
{
    if (!index.isValid())
        return {};
    const Json &cell = member(*m_reply, "rows").at(index.row()).at(index.column());
    const bool isAbsence =
        cell.is_null() || (cell.is_string() && cell.get_ref<const std::string &>().empty());
    switch (role) {
    case Qt::DisplayRole:
        return shownText(cell, 300).replace('\n', "↵");
    case Qt::ToolTipRole:
        return cell.is_string() && !isAbsence ? plainToolTip(shownText(cell, 1900)) : QVariant();
    case Qt::EditRole: // What is copied.
        return cell.is_string() ? qt(cell.get_ref<const std::string &>()) : shownText(cell, 0);
    case Qt::ForegroundRole:
        return isAbsence ? colors().faint : QVariant();
    case Qt::FontRole:
        return isAbsence ? italics() : QVariant();
    case Qt::TextAlignmentRole:
        return int(m_alignments.at(index.column()));
    default:
        return {};
    }
}

QVariant ResultModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation == Qt::Vertical || section < 0 || section >= columnCount())
        return QAbstractTableModel::headerData(section, orientation, role);
    if (role == Qt::TextAlignmentRole)
        return int(m_alignments.at(section));
    if (role == Qt::ToolTipRole)
        return plainToolTip(shownText(member(*m_reply, "column_types").at(section), 200));
    return role == Qt::DisplayRole
               ? shownText(member(*m_reply, "columns").at(section), 100).replace('\n', "↵")
               : QVariant();
}

} // namespace countersign::ui
