#include "ui/clients/app_tile.h"

#include "mcp/base/json.h"
#include "ui/clients/client_edits.h"
#include "ui/clients/config_file.h"
#include "ui/state/app_state.h"
#include "ui/style/icons.h"
#include "ui/widgets/keyboard.h"
#include "ui/widgets/phrases.h"
#include "ui/widgets/visible_text.h"

#include <QFileInfo>
#include <QPainter>

namespace countersign::ui {

AppTile::AppTile(AppState &state, ClientApp app) : m_state(state), m_app(std::move(app))
{
    setAccessibleName("Connect " + m_app.name);
    setToolTip(plainToolTip(shortPath(m_app.file)));
    setFocusPolicy(Qt::TabFocus);
    pressOnEnter(this);
    setAttribute(Qt::WA_Hover);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    connect(&state, &AppState::settingsChanged, this, &AppTile::look);
}

void AppTile::look()
{
    if (!isVisible())
        return;
    const auto sight = [change = ConfigChange{m_app, addressOf(m_state)}] {
        const Result<ConfigChange::Plan> plan = change.plan();
        return Sighting{QFileInfo::exists(change.app.folder) || QFileInfo::exists(change.app.file),
                        plan ? plan->edit.removed : ""};
    };
    m_state.inBackground(this, sight, [this, look = ++m_looks](const Sighting &sighting) {
        if (look == m_looks)
            showSighting(sighting);
    });
}

void AppTile::showSighting(const Sighting &sighting)
{
    const auto say = [this](const QString &status, Tone tone) {
        setAccessibleDescription(status);
        m_tone = tone;
        update();
    };
    const auto leadsTo = [&sighting](const std::string &way) {
        return sighting.entry.find(jsonString(way)) != std::string::npos;
    };
    const ServerAddress server = addressOf(m_state);
    const ClientSettings *client = clientWhoseTokenIsIn(sighting.entry, m_state.settings());
    if (!client)
        return sighting.isInstalled ? say("Connect", Tone::Accent)
                                    : say("Not found", Tone::Neutral);
    if (client->hasExpired() || !(leadsTo(m_app.wayTo(server)) || leadsTo(server.bridgeProgram)))
        return say("Connect again", Tone::Warning);
    say("✓ Set up", Tone::Success);
}

void AppTile::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const qreal edge = hasFocus() ? 2 : 1;
    painter.setPen(QPen(hasFocus()     ? colors().accentText
                        : underMouse() ? colors().control
                                       : colors().border,
                        edge));
    painter.setBrush(isDown() ? colors().border : underMouse() ? colors().hover : colors().sunken);
    painter.drawRoundedRect(QRectF(rect()).adjusted(edge / 2, edge / 2, -edge / 2, -edge / 2), 9,
                            9);

    const QRect badge((width() - 36) / 2, 13, 36, 36);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colors().wash(m_tone));
    painter.drawRoundedRect(badge, 10, 10);
    ui::icon(m_app.iconName, m_tone).paint(&painter, badge.adjusted(8, 8, -8, -8));

    const auto drawLine = [&](const QString &text, int top, const QColor &color,
                              const QFont &style) {
        painter.setFont(style);
        painter.setPen(color);
        painter.drawText(QRect(0, top, width(), 20), Qt::AlignCenter,
                         painter.fontMetrics().elidedText(text, Qt::ElideRight, width() - 6));
    };
    QFont style = font();
    style.setWeight(QFont::DemiBold);
    drawLine(m_app.name, 55, colors().text, style);
    style.setWeight(QFont::Medium);
    style.setPixelSize(12);
    drawLine(accessibleDescription(), 74, colors().ink(m_tone), style);
}

} // namespace countersign::ui
