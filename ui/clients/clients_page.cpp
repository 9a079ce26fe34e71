#include "ui/clients/clients_page.h"

#include "ui/clients/agent_setup.h"
#include "ui/clients/client_list.h"
#include "ui/state/app_state.h"
#include "ui/widgets/banner.h"

#include <QScrollArea>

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
                                 : "To each, a connection that it was not given does not exist.");
    };
    QObject::connect(&state, &AppState::settingsChanged, explanation, refresh);
    refresh();
    return card(column({cardHeading("Your clients", explanation), new ClientList(state)}, 12));
}

} // namespace

ClientsPage::ClientsPage(AppState &state)
{
    QLabel *how = paragraph("You see the change to its settings before anything is written.");
    QWidget *content = widgetOf(column(
        {pageHeader("Clients",
                    "Each agent has a token of its own, and only the rights that you give it."),
         column({card(column({cardHeading("Connect an agent", how), new AgentSetup(state)}, 12)),
                 tokensCard(state)},
                12),
         Stretch()},
        space::card));
    content->setMaximumWidth(1000);
    setLayout(column({scrolling(padded(row({{content, 100}, Stretch()}, 0), space::page, 24))}));
}

} // namespace countersign::ui
