#include "ui/approval/captions.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/pill.h"

#include <QScrollBar>

namespace countersign::ui {
namespace {

Pill *overflowNotice(const QScrollBar *bar, const char *ahead, const char *behind)
{
    auto *notice = new Pill;
    notice->hide();
    const auto refresh = [=] {
        const bool hasMore = bar->value() < bar->maximum();
        notice->set(hasMore ? ahead : behind, hasMore ? Tone::Warning : Tone::Neutral);
        notice->setVisible(bar->maximum() > 0);
    };
    QObject::connect(bar, &QScrollBar::rangeChanged, notice, refresh);
    QObject::connect(bar, &QScrollBar::valueChanged, notice, refresh);
    return notice;
}

} // namespace

QLayout *captionRow(const QString &caption, const QAbstractScrollArea *area, QWidget *aside)
{
    auto *name = new ElidedLabel(caption, "caption");
    name->setFixedHeight(22);
    QHBoxLayout *line = row({{name, 1}});
    if (aside)
        line->addWidget(aside);
    line->addWidget(
        overflowNotice(area->horizontalScrollBar(), "More columns →", "← More columns"));
    line->addWidget(overflowNotice(area->verticalScrollBar(), "↓ More below", "↑ More above"));
    return line;
}

QLayout *captioned(const QString &caption, QAbstractScrollArea *area)
{
    return column({captionRow(caption, area), {area, 1}}, space::tight);
}

} // namespace countersign::ui
