#include "ui/widgets/controls.h"
#include "ui/widgets/keyboard.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QEvent>
#include <QLineEdit>
#include <QPainter>
#include <QSpinBox>
#include <QStyle>
#include <QTabBar>
#include <QTimer>

namespace countersign::ui {
namespace {

// Scrolling a form must not change a value that passes under the pointer.
class WheelPasser final : public QObject {
public:
    using QObject::QObject;

    bool eventFilter(QObject *, QEvent *event) override
    {
        if (event->type() != QEvent::Wheel)
            return false;
        event->ignore();
        return true;
    }
};

} // namespace

QLabel *label(const QString &text, const char *role)
{
    auto *made = new QLabel;
    made->setTextFormat(Qt::PlainText);
    made->setText(text);
    made->setProperty("role", role);
    return made;
}

QLabel *paragraph(const QString &text, const char *role)
{
    QLabel *made = label(text, role);
    made->setWordWrap(true);
    made->setMinimumWidth(40);
    made->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return made;
}

IconView::IconView(QIcon icon, int side) : m_icon(std::move(icon))
{
    setFixedSize(side, side);
}

void IconView::setIcon(QIcon icon)
{
    m_icon = std::move(icon);
    update();
}

void IconView::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    m_icon.paint(&painter, rect());
}

ElidedLabel::ElidedLabel(const QString &text, const char *role)
{
    setTextFormat(Qt::PlainText);
    setText(text);
    setProperty("role", role);
}

QSize ElidedLabel::minimumSizeHint() const
{
    return QLabel::minimumSizeHint().boundedTo({48, QWIDGETSIZE_MAX});
}

bool ElidedLabel::event(QEvent *event)
{
    if (event->type() == QEvent::ToolTip)
        setToolTip(sizeHint().width() > width() ? plainToolTip(text()) : QString());
    return QLabel::event(event);
}

void ElidedLabel::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    painter.setPen(palette().color(foregroundRole()));
    painter.drawText(rect(), Qt::AlignVCenter | Qt::TextSingleLine,
                     fontMetrics().elidedText(text(), Qt::ElideMiddle, width() + 1));
}

QPushButton *button(const QString &text, const std::function<void()> &onClick, const char *role,
                    const QString &iconName)
{
    // Style sheets have no gap between an icon and its text.
    auto *made = new QPushButton(iconName.isEmpty() || text.isEmpty() ? text : " " + text);
    made->setProperty("role", role);
    made->setAutoDefault(false);
    made->setFocusPolicy(Qt::TabFocus);
    pressOnEnter(made);
    if (!iconName.isEmpty())
        made->setIcon(std::string_view(role) == "primary" ? whiteIcon(iconName) : icon(iconName));
    if (onClick)
        QObject::connect(made, &QPushButton::clicked, made, onClick);
    return made;
}

QPushButton *iconButton(const QString &iconName, const QString &accessibleName,
                        const std::function<void()> &onClick)
{
    QPushButton *made = button({}, onClick, "quiet", iconName);
    made->setAccessibleName(accessibleName);
    made->setToolTip(plainToolTip(accessibleName));
    return made;
}

QPushButton *copyButton(const QString &accessibleName, const std::function<QString()> &text)
{
    QPushButton *made = button("Copy", {}, "", "copy");
    made->setAccessibleName(accessibleName);
    QObject::connect(made, &QPushButton::clicked, made, [made, text] {
        QApplication::clipboard()->setText(text());
        made->setIcon(icon("check", Tone::Success));
        QTimer::singleShot(1500, made, [made] { made->setIcon(icon("copy")); });
    });
    return made;
}

QLineEdit *lineEdit(const QString &accessibleName, const QString &placeholder)
{
    auto *made = new QLineEdit;
    made->setAccessibleName(accessibleName);
    made->setPlaceholderText(placeholder);
    return made;
}

QSpinBox *numberEdit(const QString &accessibleName, int least, int most)
{
    auto *made = new QSpinBox;
    made->setAccessibleName(accessibleName);
    made->setRange(least, most);
    made->setButtonSymbols(QSpinBox::NoButtons);
    return made;
}

QTabBar *tabs(const QString &accessibleName, const QStringList &names)
{
    auto *made = new QTabBar;
    made->setAccessibleName(accessibleName);
    made->setExpanding(false);
    made->setUsesScrollButtons(false);
    for (const QString &name : names)
        made->addTab(name);
    return made;
}

QWidget *field(const QString &caption, QWidget *control)
{
    if (qobject_cast<QComboBox *>(control) || qobject_cast<QSpinBox *>(control))
        control->installEventFilter(new WheelPasser(control));
    QLabel *name = label(caption, "caption");
    name->setBuddy(control);
    if (control->accessibleName().isEmpty())
        control->setAccessibleName(caption);
    return widgetOf(column({name, control}, space::tight));
}

void setRole(QWidget *widget, const char *role)
{
    setStyleProperty(widget, "role", role);
}

void setStyleProperty(QWidget *widget, const char *name, const QVariant &value)
{
    if (widget->property(name) == value)
        return;
    widget->setProperty(name, value);
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
    widget->update();
}

} // namespace countersign::ui
