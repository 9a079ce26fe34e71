#include "ui/style/theme.h"

#include "ui/style/desktop_scheme.h"

#include <QApplication>
#include <QFile>
#include <QPalette>
#include <QSettings>

namespace countersign::ui {
namespace {

struct Token {
    const char *name;
    QColor Colors::*color;
    QRgb light;
    QRgb dark;
};

// A name comes before any that it starts with, so that replacing them in order works.
constexpr Token tokens[] = {{"@window", &Colors::window, 0xF7F8FA, 0x15171C},
                            {"@sidebar", &Colors::sidebar, 0xF0F2F5, 0x111317},
                            {"@surface", &Colors::surface, 0xFFFFFF, 0x1C1F26},
                            {"@sunken", &Colors::sunken, 0xF6F7F9, 0x14161B},
                            {"@hover", &Colors::hover, 0xE9ECF1, 0x272B34},
                            {"@border", &Colors::border, 0xE2E5EA, 0x2B3039},
                            {"@control", &Colors::control, 0xCCD1D9, 0x3E4450},
                            {"@text", &Colors::text, 0x191D26, 0xE8EAEF},
                            {"@muted", &Colors::muted, 0x5A6374, 0x9FA7B6},
                            {"@faint", &Colors::faint, 0x8B93A2, 0x6F7888},
                            {"@accentHover", &Colors::accentHover, 0x2F4BC4, 0x5472EE},
                            {"@accentText", &Colors::accentText, 0x3250CF, 0x9DB1FF},
                            {"@accentSoft", &Colors::accentSoft, 0xE2E8FD, 0x222B4D},
                            {"@accent", &Colors::accent, 0x3B5BDB, 0x4664E4},
                            {"@successSoft", &Colors::successSoft, 0xDFF5E7, 0x15301F},
                            {"@success", &Colors::success, 0x14713D, 0x5FD38D},
                            {"@warningSoft", &Colors::warningSoft, 0xFDF1D6, 0x372B12},
                            {"@warning", &Colors::warning, 0x8F5500, 0xF3BF5B},
                            {"@dangerSoft", &Colors::dangerSoft, 0xFDE6E5, 0x3C1D1E},
                            {"@dangerFill", &Colors::dangerFill, 0xC92A2A, 0xCC3535},
                            {"@danger", &Colors::danger, 0xB82222, 0xFF8F88},
                            {"@keyword", &Colors::keyword, 0x7331C9, 0xC5A3FF},
                            {"@string", &Colors::string, 0x0F7552, 0x7FD8A9},
                            {"@number", &Colors::number, 0xA84A08, 0xF5B175}};

struct Theme {
    QString file;
    Appearance appearance = Appearance::System;
    bool desktopIsDark = false;
    Colors colors;
};

Theme &theme()
{
    static Theme current;
    return current;
}

QPalette paletteOf(const Colors &c)
{
    QPalette palette(c.text, c.surface, c.surface, c.control, c.border, c.text, Qt::white,
                     c.surface, c.window);
    palette.setColor(QPalette::Highlight, c.accent);
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::PlaceholderText, c.faint);
    palette.setColor(QPalette::Disabled, QPalette::Text, c.faint);
    palette.setColor(QPalette::Disabled, QPalette::WindowText, c.faint);
    return palette;
}

void restyle()
{
    Theme &current = theme();
    const bool isDark = current.appearance == Appearance::System
                            ? current.desktopIsDark
                            : current.appearance == Appearance::Dark;
    QFile source(":/theme.qss");
    QString sheet = source.open(QFile::ReadOnly) ? source.readAll() : QString();
    for (const Token &token : tokens) {
        current.colors.*token.color = QColor(isDark ? token.dark : token.light);
        sheet.replace(token.name, (current.colors.*token.color).name());
    }
    QApplication::setPalette(paletteOf(current.colors));
    if (sheet != qApp->styleSheet())
        qApp->setStyleSheet(sheet);
}

} // namespace

QColor Colors::ink(Tone tone) const
{
    const QColor inks[] = {muted, accentText, success, warning, danger};
    return inks[int(tone)];
}

QColor Colors::wash(Tone tone) const
{
    const QColor washes[] = {hover, accentSoft, successSoft, warningSoft, dangerSoft};
    return washes[int(tone)];
}

const Colors &colors()
{
    return theme().colors;
}

QFont codeFont()
{
    // No ligatures: in SQL, != must look like what it is.
    QFont font(QStringList{"DejaVu Sans Mono", "Menlo", "Consolas"});
    font.setStyleHint(QFont::Monospace);
    font.setPixelSize(13);
    return font;
}

void startTheme(const QString &file)
{
    Theme &current = theme();
    current.file = file;
    current.appearance = Appearance(
        std::clamp(QSettings(file, QSettings::IniFormat).value("appearance").toInt(), 0, 2));
    current.desktopIsDark = QApplication::palette().window().color().lightness() < 128;

    QApplication::setStyle("Fusion");
    QFont font = QApplication::font();
    font.setFamilies({"Inter", font.family()});
    font.setPixelSize(13);
    QApplication::setFont(font);
    restyle();
    followDesktopScheme([](bool isDark) {
        theme().desktopIsDark = isDark;
        restyle();
    });
}

Appearance appearance()
{
    return theme().appearance;
}

void setAppearance(Appearance chosen)
{
    theme().appearance = chosen;
    QSettings(theme().file, QSettings::IniFormat).setValue("appearance", int(chosen));
    restyle();
}

} // namespace countersign::ui
