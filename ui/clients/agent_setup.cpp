#include "ui/clients/agent_setup.h"

#include "mcp/access/client_directory.h"
#include "mcp/base/crypto.h"
#include "mcp/base/text.h"
#include "ui/clients/app_tile.h"
#include "ui/clients/client_dialogs.h"
#include "ui/clients/client_edits.h"
#include "ui/state/app_state.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/code_view.h"
#include "ui/widgets/phrases.h"

#include <QCheckBox>
#include <QLineEdit>
#include <QTabBar>

namespace countersign::ui {
namespace {

struct Snippet {
    QString text;
    QString instruction;
};

Snippet snippetFor(const ClientApp &app, const ServerAddress &server, const std::string &token)
{
    return {qt(trimmed(app.edit({}, server, token)->text)),
            "Add this to " + shortPath(app.file) + "."};
}

Snippet snippetForAnyClient(const QString &url, const ServerAddress &server,
                            const std::string &token)
{
    return {qt(fmt::format(
                "Streamable HTTP\n  URL          {0}\n  Header       Authorization: Bearer {1}\n\n"
                "Or stdio\n  Command      {2}\n  Arguments    --home {3}\n"
                "  Environment  COUNTERSIGN_TOKEN={1}",
                url.toStdString(), token, server.bridgeProgram, server.home)),
            "Put either into the client's own settings, not into a project's."};
}

} // namespace

AgentSetup::AgentSetup(AppState &state)
    : m_state(state),
      m_name(lineEdit("Name for the agent")),
      m_mayWrite(new QCheckBox("May ask to write")),
      m_outcome(new Banner),
      m_problem(new Banner),
      m_snippetPanel(makeSnippetPanel())
{
    m_name->setMaximumWidth(240);
    m_mayWrite->setChecked(true);
    QPushButton *create = button("Create to&ken", [this] { createToken(); }, "", "key");
    setLayout(column(
        {makeTiles(), m_outcome,
         row({label("Any other client", "muted"), {m_name, 10}, m_mayWrite, Stretch(), create}, 12),
         m_problem, m_snippetPanel},
        12));

    connect(m_name, &QLineEdit::returnPressed, this, &AgentSetup::createToken);
    connect(&state, &AppState::settingsChanged, m_outcome, &Banner::clear);
    for (const auto signal : {&AppState::settingsChanged, &AppState::statusChanged})
        connect(&state, signal, this, &AgentSetup::refresh);
    refresh();
}

QLayout *AgentSetup::makeTiles()
{
    QHBoxLayout *tiles = row({}, 10);
    for (const ClientApp &app : m_apps) {
        auto *tile = new AppTile(m_state, app);
        connect(tile, &AppTile::clicked, this, [this, &app] {
            openConnectDialog(m_state, app, this,
                              [this](const QString &text) { m_outcome->set(Tone::Success, text); });
        });
        tiles->addWidget(tile, 1);
    }
    return tiles;
}

QWidget *AgentSetup::makeSnippetPanel()
{
    QStringList names{"Any client"};
    for (const ClientApp &app : m_apps)
        names.append(app.name);
    m_clientTabs = tabs("Client", names);
    m_instruction = paragraph();
    m_snippet = new CodeView("Configuration to copy");
    connect(m_clientTabs, &QTabBar::currentChanged, this, &AgentSetup::refresh);
    QPushButton *copyToken = copyButton("Copy only the token", [this] { return qt(m_token); });
    copyToken->setText(" Copy token");
    QPushButton *copy =
        copyButton("Copy the configuration", [this] { return m_snippet->toPlainText(); });
    return widgetOf(column(
        {row({m_clientTabs, Stretch()}), m_snippet, row({{m_instruction, 1}, copyToken, copy})}));
}

void AgentSetup::createToken()
{
    const std::string token = newToken();
    ClientSettings client = newClient(m_state, m_name->placeholderText().toStdString());
    client.tokenSha256 = sha256Hex(token);
    if (const QString typed = m_name->text().trimmed(); !typed.isEmpty())
        client.name = typed.toStdString();
    if (!m_mayWrite->isChecked())
        std::erase(client.scopes, scope::write);
    saveClient(m_state, {}, client, [self = QPointer(this), token](const Result<> &saved) {
        if (!self)
            return;
        self->m_problem->report(saved);
        if (!saved)
            return;
        self->m_token = token;
        self->m_name->clear();
        self->refresh();
    });
}

void AgentSetup::refresh()
{
    m_name->setPlaceholderText(qt(newClient(m_state, "My agent").name));
    const bool isLive = clientWhoseTokenIsIn(m_token, m_state.settings()) != nullptr;
    m_snippetPanel->setVisible(isLive);
    if (!isLive)
        return;
    const int tab = m_clientTabs->currentIndex();
    const ServerAddress server = addressOf(m_state);
    const Snippet snippet = tab == 0 ? snippetForAnyClient(m_state.url(), server, m_token)
                                     : snippetFor(m_apps.at(tab - 1), server, m_token);
    m_instruction->setText(snippet.instruction
                           + " The token is shown only now: Countersign keeps just its hash.");
    if (snippet.text == m_snippet->toPlainText())
        return;
    m_snippet->setPlainText(snippet.text);
    m_snippet->setFixedHeight(
        int(snippet.text.count('\n') + 2) * (QFontMetrics(codeFont()).lineSpacing() + 1) + 14);
}

} // namespace countersign::ui
