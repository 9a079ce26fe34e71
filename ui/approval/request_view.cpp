#include "ui/approval/request_view.h"

#include "mcp/base/text.h"
#include "mcp/preview/wording.h"
#include "ui/approval/captions.h"
#include "ui/approval/datum_text.h"
#include "ui/approval/fitted_text.h"
#include "ui/approval/preview_grid.h"
#include "ui/approval/rows_view.h"
#include "ui/approval/sql_view.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/phrases.h"

namespace countersign::ui {
namespace {

constexpr int sectionGap = 12;
constexpr int usualWidth = 820;
constexpr int reasonWidth = 310;
constexpr int warningsWithoutCaption = 5;
constexpr qsizetype mostWarningCharacters = 520;

// The least that each part gets. On a short screen, the first that fits is taken.
struct Density {
    int gap;
    int warningsHeight;
    int gridLines;
    int sourceHeight;
};
constexpr Density densities[] = {{sectionGap, 90, 3, 58}, {6, 90, 3, 58}, {6, 58, 2, 44}};

// Text from a database can be of any length, and a label cannot scroll.
QString shortened(std::string_view text, size_t maxBytes)
{
    const std::string_view start = utf8Prefix(text, maxBytes);
    return revealed(start).simplified() + (start.size() < text.size() ? "…" : "");
}

QString headlineBeforePreview(const ApprovalRequest &request)
{
    if (!request.extension.empty())
        return QString("The extension %1 asks for one transaction")
            .arg(shortened(request.extension, 100));
    return request.awaitsPreview ? "Working out what this will change…" : "Rows are not previewed";
}

QString whereItGoes(const ApprovalRequest &request)
{
    QStringList facts{titleOf(request.target.dialect), revealed(request.target.location)};
    facts << (request.undoes.empty() ? revealed(request.tool)
                                     : "undoes " + revealed(request.undoes));
    if (request.statements.size() > 1)
        facts << QString("%1 statements, all or nothing")
                     .arg(qt(groupedDigits(std::ssize(request.statements))));
    return facts.join("  ·  ");
}

QStringList warningsOf(const Preview &preview)
{
    QStringList warnings;
    const auto unavailable = std::ranges::count_if(
        preview.sections, [](const auto &section) { return !section.whyUnavailable.empty(); });
    if (unavailable > 0 && preview.sections.size() == 1)
        warnings << shortened(preview.sections[0].whyUnavailable, 2000);
    else if (unavailable > 0)
        warnings << QString("No preview for %1 of the %2 parts below. Each says why.")
                        .arg(qt(groupedDigits(unavailable)),
                             qt(groupedDigits(std::ssize(preview.sections))));
    for (const std::string &warning : preview.warnings)
        warnings << shortened(warning, 2000);
    return warnings;
}

} // namespace

RequestView::RequestView(const WaitingApprovals::Entry &entry)
    : m_request(entry.request),
      m_headline(paragraph(headlineBeforePreview(*m_request), "title")),
      m_notices(column({}, space::related)),
      m_layout(column(
          {column({m_headline, new ElidedLabel(whereItGoes(*m_request), "muted")}, 2), m_notices},
          sectionGap))
{
    setLayout(m_layout);
    const ApprovalRequest &request = *m_request;
    if (!request.extension.empty()) {
        addNotice(Tone::Warning,
                  "Rows are not previewed: the extension's code decides which statements run.");
        m_reason = new FittedText("In the extension's words", request.description, request.details);
        m_layout->addLayout(captioned(m_reason->accessibleName(), m_reason), 1);
        return;
    }
    if (request.statements.empty())
        return;

    if (entry.listing->markerCount > 0)
        addNotice(Tone::Danger, "This SQL holds invisible or direction-changing characters. They "
                                "are shown by their codes, in red.");
    const bool hasParams = std::ranges::any_of(
        request.statements, [](const auto &statement) { return !statement.params.empty(); });
    m_sql = new SqlView(entry.listing);
    QHBoxLayout *source =
        row({{captioned(hasParams ? "SQL that will run, with its parameters in blue"
                                  : "SQL that will run",
                        m_sql),
              1}},
            sectionGap);
    if (!request.description.empty()) {
        m_reason = new FittedText("In the agent's words, unchecked", request.description, {});
        m_reason->setFixedWidth(reasonWidth);
        source->addLayout(captioned(m_reason->accessibleName(), m_reason));
    }
    m_layout->addLayout(source, 1);
}

void RequestView::showPreview(const std::shared_ptr<const Preview> &preview)
{
    m_headline->setText(shortened(preview->headline, 160));
    if (const auto &difference = preview->difference) {
        addNotice(preview->isRefused ? Tone::Danger : Tone::Accent,
                  (shortened(difference->headline, 300) + "\n"
                   + shortened(difference->whyUnavailable, 300))
                      .trimmed());
    }
    addWarnings(warningsOf(*preview));

    auto rows = std::make_unique<RowsView>(preview);
    if (!rows->isEmpty()) {
        m_rows = rows.release();
        m_layout->insertWidget(2, m_rows, 3);
        m_rows->show();
    } else if (!preview->sections.empty() && preview->sections[0].whyUnavailable.empty()
               && preview->sections[0].headline != preview->headline) {
        addNotice(Tone::Neutral, shortened(preview->sections[0].headline, 300));
    }
    if (!m_rows && !m_sql)
        m_layout->addStretch();
}

void RequestView::addNotice(Tone tone, const QString &text)
{
    auto *banner = new Banner;
    m_notices->addWidget(banner);
    banner->set(tone, text);
}

void RequestView::addWarnings(const QStringList &warnings)
{
    if (warnings.isEmpty())
        return;
    const QString text = warnings.size() == 1 ? warnings.front() : "•  " + warnings.join("\n•  ");
    if (warnings.size() <= warningsWithoutCaption && text.size() <= mostWarningCharacters)
        return addNotice(Tone::Warning, text);

    m_warnings = new FittedText("Warnings", text.toStdString(), {}, &Colors::warning);
    QWidget *list = widgetOf(captioned(
        warnings.size() == 1 ? "Warning" : qt(groupedDigits(warnings.size())) + " warnings",
        m_warnings));
    m_notices->addWidget(list);
    list->show();
}

int RequestView::wantedWidth(int widest) const
{
    return std::min(std::max(m_rows ? m_rows->wantedWidth(widest) : 0, usualWidth), widest);
}

void RequestView::fit(int width, const std::function<int()> &spareHeight)
{
    const int rowsWanted = m_rows ? m_rows->wantedGridHeight(width) : 0;
    int rowsLeast = 0;
    int sourceLeast = 0;
    for (const Density &density : densities) {
        m_layout->setSpacing(density.gap);
        if (m_warnings)
            m_warnings->setFixedHeight(m_warnings->heightToFit(width, density.warningsHeight));
        rowsLeast = std::min(rowsWanted, density.gridLines * PreviewGrid::lineHeight);
        sourceLeast = m_sql || m_reason ? density.sourceHeight : 0;
        setLeastHeights(rowsLeast, sourceLeast);
        if (spareHeight() >= 0)
            break;
    }

    const int room = rowsLeast + sourceLeast + std::max(spareHeight(), 0);
    const int sourceMost = std::max({room - rowsWanted, room * 3 / 10, sourceLeast});
    const int source = std::max(wantedSourceHeight(width, sourceMost), sourceLeast);
    const int wholeLines = (room - source) / PreviewGrid::lineHeight * PreviewGrid::lineHeight;
    setLeastHeights(std::min(rowsWanted, wholeLines), source);
}

int RequestView::wantedSourceHeight(int width, int most)
{
    const int beside = m_sql && m_reason ? reasonWidth : 0;
    return std::max(m_sql ? m_sql->heightToFit(width - beside - sectionGap, most) : 0,
                    m_reason ? m_reason->heightToFit(m_sql ? reasonWidth : width, most) : 0);
}

void RequestView::setLeastHeights(int rows, int source)
{
    if (m_rows)
        m_rows->setLeastGridHeight(rows);
    for (QWidget *part : std::initializer_list<QWidget *>{m_sql, m_reason}) {
        if (part) {
            part->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
            part->setMinimumHeight(source);
        }
    }
    // At once, since the dialog measures itself next.
    m_layout->invalidate();
    m_layout->activate();
    updateGeometry();
}

} // namespace countersign::ui
