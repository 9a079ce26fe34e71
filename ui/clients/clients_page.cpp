#include "ui/clients/clients_page.h"

#include "mcp/base/text.h"
#include "mcp/doctor/checks.h"
#include "ui/clients/agent_setup.h"
#include "ui/clients/client_list.h"
#include "ui/state/app_state.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/page.h"
#include "ui/widgets/pill.h"

namespace countersign::ui {
namespace {

QLayout *cardHeading(const QString &title, QLabel *explanation)
{
    return column({label(title, "heading"), explanation}, 2);
}

QWidget *tokensCard(AppState &state)
{
    QLabel *explanation = paragraph();
    const auto refresh = [&state, explanation] {
        explanation->setText(state.settings().clients.empty()
                                 ? "None yet. Each agent that you connect appears here."
                                 : "Each sees only the connections that you gave it.");
    };
    QObject::connect(&state, &AppState::settingsChanged, explanation, refresh);
    refresh();
    return card(column({cardHeading("Your clients", explanation), new ClientList(state)}, 12));
}

QString oauthSummary(const Settings &settings)
{
    if (!settings.oauth)
        return "Let a team sign in at your identity provider, each with their own database role. "
               "Add "
               "\"oauth\" to settings.json to turn it on.";
    const OAuthSettings &oauth = *settings.oauth;
    const auto orNone = [](const std::vector<std::string> &names) {
        return names.empty() ? "none" : joined(names);
    };
    return revealed(fmt::format("Provider: {}\nConnections: {}\n{}", oauth.issuer,
                                orNone(settings.connectionsAmong(oauth.connections)),
                                oauth.impersonates
                                    ? fmt::format("Roles, from the claim {}: {}", oauth.roleClaim,
                                                  orNone(oauth.allowedRoles))
                                    : "Statements run as each connection's own account."));
}

QWidget *oauthCard(AppState &state)
{
    QLabel *summary = paragraph();
    auto *standing = new Pill;
    auto *outcome = new Banner;
    QPushButton *test = button("&Test the provider", [&state, outcome] {
        outcome->set(Tone::Accent, "Asking the provider for its keys…");
        state.inBackground(
            outcome,
            [oauth = state.settings().oauth.value_or(OAuthSettings())] {
                return checkOAuthProvider(oauth);
            },
            [outcome](const Finding &finding) {
                outcome->set(finding.level == Finding::Level::Sound ? Tone::Success : Tone::Danger,
                             revealed(trimmed(finding.text + " " + finding.remedy)));
            });
    });
    QWidget *made = card(column(
        {row({{cardHeading("Sign-in with OAuth", summary), 1}, standing, test}, 12), outcome}, 12));
    const auto refresh = [=, &state] {
        const bool isServed = state.configuration().effective().oauth.has_value();
        summary->setText(oauthSummary(state.settings()));
        test->setVisible(isServed);
        outcome->clear();
        if (!state.settings().oauth)
            standing->set("Off", Tone::Neutral);
        else
            standing->set(isServed ? "On" : "Not confirmed",
                          isServed ? Tone::Success : Tone::Warning);
    };
    QObject::connect(&state, &AppState::settingsChanged, made, refresh);
    refresh();
    return made;
}

} // namespace

ClientsPage::ClientsPage(AppState &state)
{
    QLabel *how = paragraph("You see the change to its settings before anything is written.");
    setLayout(cardPage(
        pageHeader("Clients",
                   "Each agent has a token of its own, and only the rights that you give it."),
        {card(column({cardHeading("Connect an agent", how), new AgentSetup(state)}, 12)),
         tokensCard(state), oauthCard(state)}));
}

} // namespace countersign::ui
