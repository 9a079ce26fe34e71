#include "ui/widgets/banner.h"

#include <QAccessible>
#include <QPainter>
#include <QPointer>
#include <QScrollArea>
#include <QTimer>

namespace countersign::ui {
Banner::Banner(std::initializer_list<QWidget *> actions)
    : m_icon(new IconView({}, 18)), m_text(paragraph({}, ""))
{
    setLayout(padded(withWidgets(row({m_icon, {m_text, 1}}, 10), actions), 12, 9));
    hide();
}

void Banner::set(Tone tone, const QString &text)
{
    const bool isNews = !text.isEmpty() && text != m_text->text();
    m_tone = tone;
    m_icon->setIcon(iconFor(tone));
    m_text->setText(text);
    setVisible(!text.isEmpty());
    update();
    if (isNews) {
        QAccessibleEvent alert(m_text, QAccessible::Alert);
        QAccessible::updateAccessibility(&alert);
    }
}

void Banner::report(const Result<> &result)
{
    set(Tone::Danger, result ? QString() : revealed(result.error().message));
    if (result)
        return;
    // Once the layout has made room: whoever pressed Save may have scrolled far past it.
    QTimer::singleShot(0, this, [this] {
        for (QWidget *around = parentWidget(); around; around = around->parentWidget()) {
            if (auto *area = qobject_cast<QScrollArea *>(around))
                area->ensureWidgetVisible(this);
        }
    });
}

std::function<void(const Result<> &)> Banner::reporter()
{
    return [self = QPointer(this)](const Result<> &result) {
        if (self)
            self->report(result);
    };
}

void Banner::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colors().wash(m_tone));
    painter.drawRoundedRect(rect(), 8, 8);
}

} // namespace countersign::ui
