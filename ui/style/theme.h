#pragma once

#include <QColor>
#include <QFont>

namespace countersign::ui {

enum class Appearance { System, Light, Dark };
enum class Tone { Neutral, Accent, Success, Warning, Danger };

// Pages and dialogs keep to these steps.
namespace space {
inline constexpr int tight = 4;
inline constexpr int related = 8;
inline constexpr int group = 16;
inline constexpr int card = 20;
inline constexpr int page = 28;
} // namespace space

struct Colors {
    QColor window, sidebar, surface, sunken, hover, border, control;
    QColor text, muted, faint;
    QColor accent, accentHover, accentText, accentSoft;
    QColor success, successSoft, warning, warningSoft, danger, dangerSoft, dangerFill;
    QColor keyword, string, number;

    [[nodiscard]] QColor ink(Tone tone) const;
    [[nodiscard]] QColor wash(Tone tone) const;
};

// Widgets that keep colours get a QEvent::StyleChange when these change.
[[nodiscard]] const Colors &colors();
[[nodiscard]] QFont codeFont();

// Styles the application as was last chosen; `file` keeps that choice.
void startTheme(const QString &file);
[[nodiscard]] Appearance appearance();
void setAppearance(Appearance chosen);

} // namespace countersign::ui
