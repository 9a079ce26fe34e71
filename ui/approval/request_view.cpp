#include "ui/approval/request_view.h"

#include "ui/approval/fitted_text.h"
#include "ui/approval/sql_view.h"
#include "ui/state/engine_titles.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/pill.h"

#include <QScrollBar>

namespace countersign::ui {
namespace {

constexpr int captionHeight = 22;
constexpr int sectionGap = 12;

// What is scrolled out of view may be the part that matters.
Pill *overflowNotice(const QAbstractScrollArea *area)
{
    auto *notice = new Pill;
    notice->setObjectName("overflowNotice");
    notice->hide();
    const QScrollBar *bar = area->verticalScrollBar();
    const auto refresh = [notice, bar] {
        notice->set(bar->value() < bar->maximum() ? "↓ More below: scroll to read it all"
                                                  : "↑ More above",
                    Tone::Warning);
        notice->setVisible(bar->maximum() > 0);
    };
    QObject::connect(bar, &QScrollBar::rangeChanged, notice, refresh);
    QObject::connect(bar, &QScrollBar::valueChanged, notice, refresh);
    return notice;
}

class Sections {
public:
    Sections(int width, int height) : m_width(width), m_heightLeft(height) {}

    void addText(const QString &caption, const std::string &words,
                 const ApprovalRequest::Details &table, int most)
    {
        auto *text = new FittedText(caption, words, table);
        text->setFixedHeight(text->heightToFit(m_width, std::max(most, 60)));
        add(caption, text, text->height(), 0);
    }

    void addSql(const QString &caption, const std::shared_ptr<const SqlListing> &listing)
    {
        auto *view = new SqlView(listing);
        view->setMinimumHeight(std::max(72, view->heightToFit(m_width, heightLeft())));
        view->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
        add(caption, view, view->minimumHeight(), 1);
    }

    void addNotice(Tone tone, const QString &text)
    {
        auto *banner = new Banner;
        layout->addWidget(banner);
        banner->set(tone, text);
        m_heightLeft -= banner->heightForWidth(m_width) + sectionGap;
    }

    [[nodiscard]] int heightLeft() const { return m_heightLeft - captionHeight - space::tight; }

    QVBoxLayout *layout = column({}, sectionGap);

private:
    void add(const QString &caption, QAbstractScrollArea *area, int height, int stretch)
    {
        QLabel *name = label(caption, "caption");
        name->setFixedHeight(captionHeight);
        layout->addLayout(
            column({row({name, Stretch(), overflowNotice(area)}), {area, 1}}, space::tight),
            stretch);
        m_heightLeft = heightLeft() - height - sectionGap;
    }

    int m_width;
    int m_heightLeft;
};

ApprovalRequest::Details factsOf(const ApprovalRequest &request)
{
    ApprovalRequest::Details facts{
        {"Database", fmt::format("{} · {}", titleOf(request.target.dialect).toStdString(),
                                 request.target.location)},
        {"Tool", request.extension.empty()
                     ? request.tool
                     : fmt::format("{}, of the extension {}", request.tool, request.extension)}};
    if (request.statements.size() > 1)
        facts.emplace_back("Statements", fmt::format("{}, in one transaction: all or nothing",
                                                     request.statements.size()));
    return facts;
}

} // namespace

QWidget *makeRequestView(const WaitingApprovals::Entry &entry, int width, int maxHeight)
{
    const ApprovalRequest &request = *entry.request;
    Sections sections(width, maxHeight);
    auto *view = widgetOf(sections.layout);
    if (!request.extension.empty()) {
        sections.addNotice(
            Tone::Warning,
            "Rows are not previewed: the extension's code decides which statements run. "
            "Approving allows it one transaction on this connection.");
        sections.addText("Details", {}, factsOf(request), maxHeight / 3);
        sections.addText("In the extension's words", request.description, request.details,
                         sections.heightLeft());
        sections.layout->addStretch();
        return view;
    }

    if (entry.listing->markerCount > 0)
        sections.addNotice(Tone::Danger, "This SQL holds invisible or direction-changing "
                                         "characters. They are shown by their codes, in red.");
    if (!request.description.empty())
        sections.addText("In the agent's words, which nobody has checked", request.description, {},
                         maxHeight / 6);
    sections.addText("Details", {}, factsOf(request), maxHeight / 3);
    const bool hasParams = std::ranges::any_of(
        request.statements, [](const auto &statement) { return !statement.params.empty(); });
    sections.addSql(hasParams ? "SQL that will run, with its bound parameters in blue"
                              : "SQL that will run",
                    entry.listing);
    return view;
}

} // namespace countersign::ui
