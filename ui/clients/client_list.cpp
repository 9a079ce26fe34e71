#include "ui/clients/client_list.h"

#include "mcp/access/client_directory.h"
#include "mcp/base/text.h"
#include "ui/clients/client_dialogs.h"
#include "ui/state/app_state.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/phrases.h"
#include "ui/widgets/pill.h"
#include "ui/widgets/question.h"

namespace countersign::ui {
namespace {

QString roughly(std::chrono::seconds span)
{
    using namespace std::chrono;
    const auto counted = [](auto length, const char *unit) {
        return QString("%1 %2%3").arg(length.count()).arg(unit, length.count() == 1 ? "" : "s");
    };
    if (span < 59min)
        return counted(std::max(round<minutes>(span), 1min), "minute");
    return span < 36h ? counted(round<hours>(span), "hour") : counted(round<days>(span), "day");
}

QString rightsSummary(const ClientSettings &client, const Settings &settings)
{
    const std::vector<std::string> connections = settings.connectionsOf(client);
    if (connections.empty())
        return "No connections yet";
    const bool reads = contains(client.scopes, scope::read);
    const char *rights = !contains(client.scopes, scope::write)
                             ? (reads ? "Reads" : "Neither reads nor writes")
                         : reads ? "Reads and asks to write"
                                 : "Asks to write";
    return revealed(fmt::format("{}: {}", rights, joined(connections)));
}

std::pair<QString, Tone> standingOf(const ClientSettings &client, AppState &state)
{
    const ClientSettings *served = state.configuration().effective().client(client.name);
    if (currentTokenSha256(client).empty())
        return {qt(abbreviated(client.tokenEnv)) + " is not set", Tone::Warning};
    if (!served)
        return {"Not confirmed", Tone::Warning};
    if (served->hasExpired())
        return {"Expired", Tone::Danger};
    const std::optional<Instant> seen = state.lastSeen(client);
    if (!seen)
        return {"Has not called yet", Tone::Neutral};
    const std::chrono::seconds age = currentInstant() - *seen;
    if (age < std::chrono::minutes(2) && state.service().clients().lastSeen(client.name))
        return {"Connected", Tone::Success};
    return {"Seen " + roughly(age) + " ago", Tone::Neutral};
}

} // namespace

class ClientList::Row final : public QWidget {
public:
    Row(ClientList &list, const std::string &name)
    {
        QLabel *initial =
            label(QString::fromUcs4(qt(name).toUpper().toStdU32String().data(), 1), "step");
        initial->setAlignment(Qt::AlignCenter);
        QPushButton *edit = iconButton("edit", "Change the rights of " + qt(name), [&list, name] {
            openRightsDialog(list.m_state, name, &list);
        });
        QPushButton *revoke = iconButton("trash", "Revoke the token of " + qt(name),
                                         [&list, name] { list.revoke(name); });
        QLayout *words =
            column({row({new ElidedLabel(qt(name), "strong"), m_admin, Stretch()}), m_rights}, 1);
        setLayout(column(
            {frame("rule"),
             padded(row({initial, {words, 1}, m_expiry, m_standing, row({edit, revoke}, 0)}, 12), 0,
                    9)},
            0));
    }

    void set(const ClientSettings &client, AppState &state)
    {
        const auto [standing, tone] = standingOf(client, state);
        const std::optional<Instant> seen = state.lastSeen(client);
        m_standing->set(standing, tone);
        m_standing->setToolTip(seen ? "Last seen " + localTime(*seen) : QString());
        m_rights->setText(rightsSummary(client, state.settings()));
        m_admin->setVisible(contains(client.scopes, scope::admin));
        m_expiry->setVisible(client.expiry && !client.hasExpired());
        if (client.expiry) {
            m_expiry->setText("Expires in " + roughly(*client.expiry - currentInstant()));
            m_expiry->setToolTip(localTime(*client.expiry));
        }
    }

private:
    QLabel *m_rights = new ElidedLabel({}, "muted");
    Pill *m_admin = new Pill("Admin", Tone::Warning);
    QLabel *m_expiry = label({}, "caption");
    Pill *m_standing = new Pill;
};

ClientList::ClientList(AppState &state)
    : m_state(state), m_problem(new Banner), m_rows(column({}, 0))
{
    setLayout(column({m_problem, m_rows.layout()}));
    for (const auto signal : {&AppState::settingsChanged, &AppState::statusChanged})
        connect(&state, signal, this, &ClientList::refresh);
    m_ageing.callOnTimeout(this, &ClientList::refresh);
    if (state.settings().clients.empty())
        hide();
}

void ClientList::showEvent(QShowEvent *)
{
    m_ageing.start(std::chrono::minutes(1));
    refresh();
}

void ClientList::hideEvent(QHideEvent *)
{
    m_ageing.stop();
}

void ClientList::refresh()
{
    setHidden(m_state.settings().clients.empty());
    if (!isVisible())
        return;
    m_rows.update(
        m_state.settings().clients, &ClientSettings::name,
        [this](const ClientSettings &client) { return new Row(*this, client.name); },
        [this](Row &shown, const ClientSettings &client) { shown.set(client, m_state); });
}

void ClientList::revoke(const std::string &name)
{
    const Question question{
        .title = QString("Revoke the token of %1?").arg(qt(name)),
        .text = "It loses its access at once, and its waiting writes are withdrawn.",
        .action = "Revoke",
        .isDestructive = true};
    const auto removeClient = [name](Settings &settings) {
        std::erase_if(settings.clients,
                      [&name](const auto &client) { return client.name == name; });
    };
    ask(this, question, [this, removeClient] {
        m_state.configuration().edit(removeClient, m_problem->reporter());
    });
}

} // namespace countersign::ui
