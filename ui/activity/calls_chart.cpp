#include "ui/activity/calls_chart.h"

#include "ui/activity/wording.h"
#include "ui/widgets/phrases.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace countersign::ui {
namespace {

constexpr int chartLine = 20;

struct Series {
    long long CallCounts::Bar::*count;
    QColor Colors::*color;
    const char *one;
    const char *many;
};

constexpr Series allSeries[] = {
    {&CallCounts::Bar::reads, &Colors::accent, "read", "reads"},
    {&CallCounts::Bar::writes, &Colors::success, "request to write", "requests to write"},
    {&CallCounts::Bar::problems, &Colors::warning, "refused or failed", "refused or failed"}};

QStringList legendOf(const CallCounts::Bar &bar)
{
    QStringList texts;
    for (const Series &series : allSeries)
        texts << countText(bar.*series.count, series.one, series.many);
    return texts;
}

} // namespace

CallsChart::CallsChart()
{
    setFixedHeight(104);
    setAccessibleName("Calls over time");
    QFont small = font();
    small.setPixelSize(12);
    setFont(small);
}

void CallsChart::set(CallCounts counts)
{
    m_counts = std::move(counts);
    m_sum = {};
    for (const CallCounts::Bar &bar : m_counts.bars) {
        for (const Series &series : allSeries)
            m_sum.*series.count += bar.*series.count;
    }
    setAccessibleDescription(legendOf(m_sum).join(", "));
    update();
}

QRect CallsChart::plot() const
{
    return rect().adjusted(0, chartLine + space::related, 0, -chartLine);
}

QString CallsChart::timeOfBar(size_t bar) const
{
    const bool spansDays = m_counts.step * m_counts.bars.size() >= std::chrono::hours(20);
    return timeText(m_counts.start + m_counts.step * std::int64_t(bar),
                    spansDays ? "d MMM HH:mm" : "HH:mm");
}

bool CallsChart::event(QEvent *event)
{
    if (event->type() != QEvent::ToolTip || m_counts.bars.empty())
        return QWidget::event(event);
    const auto *help = static_cast<QHelpEvent *>(event);
    const size_t bar = std::clamp(help->pos().x(), 0, width() - 1) * m_counts.bars.size() / width();
    QToolTip::showText(
        help->globalPos(),
        QString("%1 to %2\n%3")
            .arg(timeOfBar(bar), timeOfBar(bar + 1), legendOf(m_counts.bars[bar]).join('\n')),
        this);
    return true;
}

void CallsChart::paintEvent(QPaintEvent *)
{
    if (m_counts.bars.empty())
        return;
    QPainter painter(this);
    const long long tallest = std::ranges::max(m_counts.bars, {}, &CallCounts::Bar::total).total();
    painter.fillRect(QRect(0, plot().bottom() + 1, width(), 1), colors().border);
    paintBars(painter, tallest);
    paintLegend(painter);

    const size_t count = m_counts.bars.size();
    const QRect axis(0, height() - chartLine, width(), chartLine);
    painter.setPen(colors().muted);
    painter.drawText(axis, Qt::AlignLeft | Qt::AlignBottom, timeOfBar(0));
    painter.drawText(axis, Qt::AlignHCenter | Qt::AlignBottom, timeOfBar(count / 2));
    painter.drawText(axis, Qt::AlignRight | Qt::AlignBottom, timeOfBar(count));
    if (tallest > 0)
        painter.drawText(QRect(0, 0, width(), chartLine), Qt::AlignRight | Qt::AlignVCenter,
                         "Tallest bar: " + countText(tallest, "call", "calls"));
}

void CallsChart::paintLegend(QPainter &painter) const
{
    painter.setRenderHint(QPainter::Antialiasing);
    const QStringList texts = legendOf(m_sum);
    int x = 0;
    for (qsizetype i = 0; i < texts.size(); ++i) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(colors().*allSeries[i].color);
        painter.drawRoundedRect(QRect(x, chartLine / 2 - 4, 9, 9), 2, 2);
        painter.setPen(colors().text);
        painter.drawText(QRect(x + 15, 0, width(), chartLine), Qt::AlignVCenter, texts[i]);
        x += 15 + fontMetrics().horizontalAdvance(texts[i]) + space::group;
    }
}

void CallsChart::paintBars(QPainter &painter, long long tallest) const
{
    // One write among a million reads is still seen.
    constexpr int leastHeight = 2;
    const int room = plot().height() - leastHeight * int(std::size(allSeries));
    const auto leftOf = [this](size_t bar) { return int(bar * width() / m_counts.bars.size()); };
    for (size_t i = 0; i < m_counts.bars.size(); ++i) {
        int top = plot().bottom() + 1;
        for (const Series &series : allSeries) {
            const long long count = m_counts.bars[i].*series.count;
            if (count == 0)
                continue;
            const int height = leastHeight + int(count * room / tallest);
            top -= height;
            painter.fillRect(leftOf(i), top, leftOf(i + 1) - leftOf(i) - 2, height,
                             colors().*series.color);
        }
    }
}

} // namespace countersign::ui
