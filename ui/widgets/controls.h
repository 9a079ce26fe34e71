#pragma once

#include "ui/style/icons.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/visible_text.h"

#include <QLabel>
#include <QPushButton>

#include <functional>

class QLineEdit;
class QSpinBox;
class QTabBar;

// The plain controls of every screen. A `role` picks the look in theme.qss. Text is never markup.
namespace countersign::ui {

QLabel *label(const QString &text = {}, const char *role = "");
// Wraps, and can be selected.
QLabel *paragraph(const QString &text = {}, const char *role = "muted");
// Paints an icon; no more.
class IconView final : public QWidget {
public:
    IconView(QIcon icon, int side);
    void setIcon(QIcon icon);

private:
    void paintEvent(QPaintEvent *) override;

    QIcon m_icon;
};

// One line that gives way when room is short, with the whole text as its tooltip.
class ElidedLabel final : public QLabel {
public:
    explicit ElidedLabel(const QString &text = {}, const char *role = "");
    [[nodiscard]] QSize minimumSizeHint() const override;

private:
    bool event(QEvent *event) override;
    void paintEvent(QPaintEvent *) override;
};

QPushButton *button(const QString &text, const std::function<void()> &onClick,
                    const char *role = "", const QString &iconName = {});
QPushButton *iconButton(const QString &iconName, const QString &accessibleName,
                        const std::function<void()> &onClick);
QPushButton *copyButton(const QString &accessibleName, const std::function<QString()> &text);

QLineEdit *lineEdit(const QString &accessibleName, const QString &placeholder = {});
QSpinBox *numberEdit(const QString &accessibleName, int least, int most);
QTabBar *tabs(const QString &accessibleName, const QStringList &names);
// A control under its caption.
QWidget *field(const QString &caption, QWidget *control);

void setRole(QWidget *widget, const char *role);
// For a property that theme.qss looks at.
void setStyleProperty(QWidget *widget, const char *name, const QVariant &value);

} // namespace countersign::ui
