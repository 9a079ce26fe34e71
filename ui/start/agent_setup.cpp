#include "ui/start/agent_setup.h"

#include "mcp/access/client_directory.h"
#include "mcp/base/crypto.h"
#include "mcp/base/text.h"
#include "mcp/settings/settings_json.h"
#include "ui/state/app_state.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/pill.h"
#include "ui/widgets/question.h"

#include <QCheckBox>
#include <QCoreApplication>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTabBar>

namespace countersign::ui {
namespace {

std::string freeClientName(const Settings &settings)
{
    std::string name = "My agent";
    for (int number = 2; settings.client(name); ++number)
        name = fmt::format("My agent {}", number);
    return name;
}

QString rightsOf(const ClientSettings &client, const Settings &settings)
{
    const std::vector<std::string> connections = settings.connectionsOf(client);
    if (connections.empty())
        return "No connections yet";
    return revealed(fmt::format(
        "{} {}", contains(client.scopes, scope::write) ? "Reads and asks to write:" : "Reads:",
        joined(connections)));
}

std::pair<QString, Tone> stateOf(const ClientSettings &client, AppState &state)
{
    if (currentTokenSha256(client).empty())
        return {qt(client.tokenEnv) + " is not set", Tone::Warning};
    if (!state.configuration().effective().client(client.name))
        return {"Not confirmed", Tone::Warning};
    return state.service().clients().wasSeen(client.name)
               ? std::pair("Connected", Tone::Success)
               : std::pair("Has not called yet", Tone::Neutral);
}

} // namespace

AgentSetup::AgentSetup(AppState &state)
    : m_state(state),
      m_name(lineEdit("Name for the agent")),
      m_mayWrite(new QCheckBox("May ask to write")),
      m_problem(new Banner),
      m_clients(column({}, space::tight)),
      m_snippetPanel(makeSnippetPanel())
{
    m_name->setMaximumWidth(240);
    m_mayWrite->setChecked(true);
    QPushButton *create = button("Create to&ken", [this] { createToken(); }, "primary", "key");
    setLayout(column({row({{m_name, 10}, m_mayWrite, Stretch(), create}, 12), m_problem,
                      m_snippetPanel, m_clients},
                     12));

    connect(m_name, &QLineEdit::returnPressed, this, &AgentSetup::createToken);
    for (const auto signal : {&AppState::settingsChanged, &AppState::statusChanged}) {
        connect(&state, signal, this, &AgentSetup::showClients);
        connect(&state, signal, this, &AgentSetup::showSnippet);
    }
    showClients();
    showSnippet();
}

QWidget *AgentSetup::makeSnippetPanel()
{
    QStringList names;
    for (const ClientSnippet &snippet : snippets())
        names.append(snippet.client);
    m_clientTabs = tabs("Client", names);
    m_instruction = paragraph();
    m_snippet = new QPlainTextEdit;
    m_snippet->setAccessibleName("Configuration to copy");
    m_snippet->setProperty("role", "code");
    m_snippet->setReadOnly(true);
    m_snippet->setTabChangesFocus(true);
    m_snippet->setFont(codeFont());
    m_snippet->document()->setDocumentMargin(8);
    connect(m_clientTabs, &QTabBar::currentChanged, this, &AgentSetup::showSnippet);
    QPushButton *copy =
        copyButton("Copy the configuration", [this] { return m_snippet->toPlainText(); });
    return widgetOf(column({row({m_clientTabs, Stretch(), copy}), m_snippet, m_instruction}));
}

QList<ClientSnippet> AgentSetup::snippets() const
{
    return clientSnippets({m_state.url(),
                           QCoreApplication::applicationDirPath() + "/countersign-mcp",
                           m_state.home().path()},
                          m_token);
}

void AgentSetup::createToken()
{
    const QString typed = m_name->text().trimmed();
    const std::string token = newToken();
    ClientSettings client{.name =
                              (typed.isEmpty() ? m_name->placeholderText() : typed).toStdString(),
                          .tokenSha256 = sha256Hex(token),
                          .connections = std::vector<std::string>()};
    if (const Result<> valid = checkName(client.name); !valid)
        return m_problem->report(valid);
    if (m_state.settings().client(client.name))
        return m_problem->set(
            Tone::Danger,
            "There is a client of that name already. Choose another, or revoke that one.");
    if (m_mayWrite->isChecked())
        client.scopes.emplace_back(scope::write);
    for (const ConnectionSettings &connection : m_state.configuration().effective().connections)
        client.connections->push_back(connection.name);

    const auto onSaved = [self = QPointer(this), token](const Result<> &saved) {
        if (!self)
            return;
        self->m_problem->report(saved);
        if (!saved)
            return;
        self->m_token = qt(token);
        self->m_name->clear();
        self->showSnippet();
    };
    m_state.configuration().edit(
        [client](Settings &settings) { settings.clients.push_back(client); }, onSaved);
}

void AgentSetup::showSnippet()
{
    const bool isLive =
        std::ranges::count(m_state.settings().clients, sha256Hex(m_token.toStdString()),
                           &ClientSettings::tokenSha256)
        > 0;
    m_snippetPanel->setVisible(isLive);
    const ClientSnippet snippet = snippets().at(m_clientTabs->currentIndex());
    if (snippet.text == m_snippet->toPlainText())
        return;
    m_instruction->setText(snippet.instruction
                           + " The token is shown only now: Countersign keeps just its hash.");
    m_snippet->setPlainText(snippet.text);
    m_snippet->setFixedHeight(
        int(snippet.text.count('\n') + 2) * (QFontMetrics(codeFont()).lineSpacing() + 1) + 14);
}

void AgentSetup::showClients()
{
    const Settings &settings = m_state.settings();
    m_name->setPlaceholderText(qt(freeClientName(settings)));
    // Rebuilding takes the keyboard's place away, so only do it for a change that shows.
    QStringList shown;
    for (const ClientSettings &client : settings.clients)
        shown << qt(client.name) << rightsOf(client, settings) << stateOf(client, m_state).first;
    if (std::exchange(m_clientsShown, shown) == shown)
        return;

    clearLayout(m_clients);
    for (const ClientSettings &client : settings.clients) {
        const auto [state, tone] = stateOf(client, m_state);
        QPushButton *remove = iconButton("trash", "Revoke the token of " + qt(client.name),
                                         [this, name = client.name] { revoke(name); });
        m_clients->addWidget(frame("rule"));
        m_clients->addLayout(row({new ElidedLabel(qt(client.name), "strong"),
                                  {new ElidedLabel(rightsOf(client, settings), "muted"), 1},
                                  new Pill(state, tone),
                                  remove},
                                 12));
    }
}

void AgentSetup::revoke(const std::string &name)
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
