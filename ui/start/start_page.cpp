#include "ui/start/start_page.h"

#include "mcp/base/text.h"
#include "ui/clients/agent_setup.h"
#include "ui/clients/client_list.h"
#include "ui/start/autostart_card.h"
#include "ui/start/server_card.h"
#include "ui/start/trial_write.h"
#include "ui/state/app_state.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/page.h"

namespace countersign::ui {
namespace {

class Step final : public QFrame {
public:
    Step(int number, const QString &title, const QString &text)
        : explanation(paragraph(text)), m_number(number), m_mark(label({}, "step"))
    {
        setProperty("role", "card");
        m_mark->setAlignment(Qt::AlignCenter);
        actions = row({{column({label(title, "heading"), explanation}, 2), 1}});
        body = column({actions}, 12);
        setLayout(
            padded(row({{m_mark, 0, Qt::AlignTop}, {body, 1}}, 14), space::card, space::group));
        setDone(false);
    }

    void setDone(bool isDone)
    {
        m_mark->setText(isDone ? "✓" : QString::number(m_number));
        m_mark->setAccessibleName(QString("Step %1%2").arg(m_number).arg(isDone ? ", done" : ""));
        setStyleProperty(m_mark, "isDone", isDone);
    }

    QLabel *explanation;
    QHBoxLayout *actions;
    QVBoxLayout *body;

private:
    int m_number;
    QLabel *m_mark;
};

QString connectionsSentence(const Settings &settings)
{
    constexpr size_t named = 4;
    std::vector<std::string> names;
    std::ranges::transform(settings.connections, std::back_inserter(names),
                           &ConnectionSettings::name);
    if (names.empty())
        return "SQLite, PostgreSQL, MySQL, MariaDB or ODBC. Read-only at first.";
    const std::string more =
        names.size() > named ? fmt::format(" and {} more", names.size() - named) : "";
    names.resize(std::min(names.size(), named));
    return qt(fmt::format("Your connections: {}{}.", joined(names), more));
}

Step *databaseStep(AppState &state, const std::function<void()> &addConnection)
{
    auto *step = new Step(1, "Add a database", {});
    auto *problem = new Banner;
    QPushButton *demo =
        button("Use the &demo shop", [&state, problem] { state.addDemo(problem->reporter()); });
    step->actions->addWidget(demo);
    step->actions->addWidget(button("Add &connection", addConnection, "", "plus"));
    step->body->addWidget(problem);
    const auto refresh = [&state, step, demo] {
        const Settings &settings = state.settings();
        step->setDone(!settings.connections.empty());
        step->explanation->setText(connectionsSentence(settings));
        demo->setVisible(settings.connections.empty());
    };
    QObject::connect(&state, &AppState::settingsChanged, step, refresh);
    refresh();
    return step;
}

Step *agentStep(AppState &state)
{
    auto *step =
        new Step(2, "Connect an agent",
                 "Each gets a token of its own. You see the change to its settings first.");
    step->body->addWidget(new AgentSetup(state));
    step->body->addWidget(new ClientList(state));
    QObject::connect(&state, &AppState::statusChanged, step, [&state, step] {
        step->setDone(
            std::ranges::any_of(state.settings().clients, [&state](const ClientSettings &client) {
                return state.lastSeen(client).has_value();
            }));
    });
    return step;
}

Step *trialStep(AppState &state)
{
    auto *step = new Step(
        3, "Meet the approval dialog",
        "Sends a real write over MCP to the demo shop, as an agent would. Approve it or deny it.");
    auto *outcome = new Banner;
    QPushButton *start = button("&Try it", {}, "primary", "play");
    step->actions->addWidget(start);
    step->body->addWidget(outcome);
    const auto onOutcome = [=](Tone tone, const QString &text) {
        start->setEnabled(true);
        outcome->set(tone, text);
        step->setDone(tone != Tone::Danger);
    };
    QObject::connect(start, &QPushButton::clicked, step, [=, &state] {
        // Or the focus would move on, and scroll the page.
        step->window()->setFocus();
        start->setEnabled(false);
        outcome->set(Tone::Accent, "The write is waiting for you in its own window.");
        sendTrialWrite(state, step, onOutcome);
    });
    return step;
}

} // namespace

StartPage::StartPage(AppState &state, const std::function<void()> &addConnection)
{
    setLayout(cardPage(
        pageHeader(
            "Start",
            "Agents read your databases freely. Every write waits here until you approve it."),
        {makeServerCard(state), databaseStep(state, addConnection), agentStep(state),
         trialStep(state), makeAutostartCard(state.home())}));
}

} // namespace countersign::ui
