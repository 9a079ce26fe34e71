#include "ui/approval/rows_view.h"

#include "mcp/preview/wording.h"
#include "ui/approval/captions.h"
#include "ui/approval/preview_grid.h"
#include "ui/approval/row_detail.h"
#include "ui/widgets/controls.h"

#include <QGridLayout>
#include <QPainter>
#include <QPainterPath>

namespace countersign::ui {
namespace {

constexpr int scrollBarRoom = 14;
constexpr int heightForReadingARow = 196;

// Lies over the grid, which paints into its corners.
class RoundedBorder final : public QWidget {
public:
    explicit RoundedBorder(QWidget *content) : m_content(content)
    {
        setAttribute(Qt::WA_TransparentForMouseEvents);
        content->installEventFilter(this);
    }

private:
    bool eventFilter(QObject *, QEvent *event) override
    {
        if (event->type() == QEvent::FocusIn || event->type() == QEvent::FocusOut)
            update();
        return false;
    }

    void paintEvent(QPaintEvent *) override
    {
        QPainterPath border;
        border.addRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8);
        QPainterPath outside = border;
        outside.addRect(rect());
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.fillPath(outside, colors().window);
        painter.strokePath(border, m_content->hasFocus() ? colors().accentText : colors().border);
    }

    QWidget *m_content;
};

QWidget *withRoundedBorder(QWidget *content)
{
    auto *layers = new QGridLayout;
    layers->addWidget(content, 0, 0);
    layers->addWidget(new RoundedBorder(content), 0, 0);
    QWidget *framed = widgetOf(padded(layers, 0, 0));
    framed->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    return framed;
}

QString rowsCaption(const Preview &preview, const PreviewLines &lines)
{
    long long shown = 0;
    long long all = 0;
    for (const Preview::Section &section : preview.sections.empty() && preview.difference
                                               ? std::span(&*preview.difference, 1)
                                               : std::span(preview.sections)) {
        shown += std::ssize(section.sample);
        all += std::max<long long>(section.rowCount, std::ssize(section.sample));
    }
    QString title = "Rows";
    if (lines.sections().size() == 1 && preview.sections.empty())
        title = "What has changed since";
    else if (lines.sections().size() == 1 && preview.sections[0].headline != preview.headline)
        title = revealed(preview.sections[0].headline);
    return shown == all ? title
                        : title
                              + QString(": showing %1 of %2")
                                    .arg(qt(groupedDigits(shown)), qt(groupedDigits(all)));
}

bool hasUnconvertedValues(const Preview &preview)
{
    return std::ranges::any_of(preview.sections, [](const Preview::Section &section) {
        return std::ranges::any_of(section.sample, [](const Preview::Row &row) {
            return std::ranges::count(row.after, Datum::Kind::Unconverted, &Datum::kind) > 0;
        });
    });
}

} // namespace

RowsView::RowsView(const std::shared_ptr<const Preview> &preview)
    : m_grid(new PreviewGrid(preview)), m_frame(withRoundedBorder(m_grid))
{
    auto *detail = new RowDetail(m_grid->lines());
    detail->hide();
    QLabel *aside =
        label(hasUnconvertedValues(*preview) ? "≈ is unconverted: the column may store it otherwise"
                                             : "Select a row to read it in full",
              "muted");
    setLayout(column({captionRow(rowsCaption(*preview, m_grid->lines()), m_grid, aside),
                      {row({{m_frame, 5}, {detail, 3}}), 1}},
                     space::tight));
    connect(m_grid->selectionModel(), &QItemSelectionModel::selectionChanged, detail,
            [this, detail](const QItemSelection &selected) {
                detail->setVisible(!selected.isEmpty());
                layout()->activate();
                if (!selected.isEmpty())
                    detail->showLine(m_grid->lines().line(selected.front().top()));
            });
}

bool RowsView::isEmpty() const
{
    return m_grid->lines().rowCount() == 0;
}

int RowsView::wantedWidth(int widest) const
{
    return std::min(m_grid->firstLayout(widest - scrollBarRoom).width + scrollBarRoom, widest);
}

int RowsView::wantedGridHeight(int width) const
{
    const SectionLayout layout = m_grid->firstLayout(width - scrollBarRoom);
    const bool isWide = layout.width > width - scrollBarRoom;
    const int height =
        m_grid->lines().rowCount() * PreviewGrid::lineHeight + (isWide ? scrollBarRoom : 0);
    return std::max(height, isWide || layout.cutsValues ? heightForReadingARow : 0);
}

void RowsView::setLeastGridHeight(int height)
{
    m_frame->setMinimumHeight(height);
    layout()->activate();
    updateGeometry();
}

} // namespace countersign::ui
