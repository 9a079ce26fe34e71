#include "ui/approval/preview_lines.h"

#include "mcp/preview/wording.h"
#include "ui/approval/datum_text.h"
#include "ui/widgets/visible_text.h"

namespace countersign::ui {
namespace {

QString spokenRow(const Preview::Section &section, const Preview::Row &row)
{
    QStringList parts{row.isDelete() ? "Delete" : row.isInsert() ? "Insert" : "Row"};
    for (size_t i = 0; i < section.columns.size(); ++i)
        parts << revealed(section.columns[i].name) + ": " + CellText::brief(row, i).joined();
    if (!row.remark.empty())
        parts << revealed(row.remark);
    return parts.join(", ");
}

} // namespace

PreviewLines::PreviewLines(std::shared_ptr<const Preview> preview) : m_preview(std::move(preview))
{
    if (m_preview->difference && !m_preview->difference->sample.empty())
        m_sections.push_back(&*m_preview->difference);
    for (const Preview::Section &section : m_preview->sections)
        m_sections.push_back(&section);

    using enum Line::Kind;
    for (int i = 0; i < std::ssize(m_sections); ++i) {
        const Preview::Section &section = *m_sections[i];
        if (m_sections.size() > 1)
            m_lines.push_back({Heading, i});
        if (m_sections.size() > 1 && !section.whyUnavailable.empty())
            m_lines.push_back({Unavailable, i});
        if (section.sample.empty())
            continue;
        m_lines.push_back({ColumnNames, i});
        for (int row = 0; row < std::ssize(section.sample); ++row)
            m_lines.push_back({Row, i, row});
        if (section.rowCount > std::ssize(section.sample))
            m_lines.push_back({Remainder, i});
    }
}

int PreviewLines::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : int(m_lines.size());
}

QVariant PreviewLines::data(const QModelIndex &index, int role) const
{
    if (!index.isValid() || role != Qt::AccessibleTextRole)
        return {};
    return textOf(line(index.row()));
}

QString PreviewLines::textOf(const Line &line) const
{
    const Preview::Section &section = sectionOf(line);
    switch (line.kind) {
    case Line::Kind::Heading:
        return isDifference(line) ? "What has changed since" : revealed(section.headline);
    case Line::Kind::Unavailable:
        return revealed(section.whyUnavailable);
    case Line::Kind::Row:
        return spokenRow(section, section.sample[line.row]);
    case Line::Kind::Remainder:
        return QString("… and %1 more, not shown")
            .arg(qt(groupedDigits(section.rowCount - std::ssize(section.sample))));
    case Line::Kind::ColumnNames:
        break;
    }
    QStringList names;
    for (const Preview::Column &column : section.columns)
        names << revealed(column.name);
    return names.join(", ");
}

} // namespace countersign::ui
