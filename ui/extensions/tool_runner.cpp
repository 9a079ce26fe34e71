#include "ui/extensions/extension_dialogs.h"
#include "ui/extensions/schema_form.h"
#include "ui/state/app_state.h"
#include "ui/state/local_client.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/code_view.h"
#include "ui/widgets/dialog_frame.h"

#include "mcp/access/window_client.h"

#include <QComboBox>
#include <nlohmann/json.hpp>

namespace countersign::ui {
namespace {

class ToolRunner final : public DialogFrame {
public:
    ToolRunner(AppState &state, const ExtensionManifest &manifest, QWidget *parent)
        : DialogFrame("Run a tool of " + revealed(manifest.name), parent),
          m_state(state),
          m_tools(manifest.tools),
          m_tool(new QComboBox),
          m_connection(new QComboBox),
          m_description(paragraph()),
          m_arguments(column({})),
          m_status(new Banner),
          m_reply(new CodeView("What the agent gets")),
          m_run(button("&Run", [this] { run(); }, "primary", "play"))
    {
        for (const auto &tool : m_tools)
            m_tool->addItem(revealed(tool.name));
        const Settings &settings = state.configuration().effective();
        const ExtensionSettings *extension = settings.extension(manifest.module);
        m_choosesConnection =
            manifest.kind != ExtensionKind::Yaml && extension && extension->connection.empty();
        for (const ConnectionSettings &connection : settings.connections)
            m_connection->addItem(qt(connection.name));
        m_reply->setMinimumHeight(110);
        QWidget *connection = field("Connection", m_connection);
        QLayout *choices = row({{field("Tool", m_tool), 1}, {connection, 1}}, 12);
        if (!m_choosesConnection)
            connection->hide();
        connect(m_tool, &QComboBox::currentIndexChanged, this, &ToolRunner::showTool);
        showTool();

        open(column({card(column({choices, m_description, m_arguments}, 10)),
                     m_status,
                     {field(m_reply->accessibleName(), m_reply), 1}},
                    12),
             {button("Close", [this] { reject(); }), m_run}, 620, 640);
        m_run->setDefault(true);
    }

private:
    void showTool()
    {
        const auto &tool = m_tools.at(m_tool->currentIndex());
        m_description->setText(revealed(tool.description));
        clearLayout(m_arguments);
        m_form = new SchemaForm(tool.inputSchemaJson, "{}");
        m_arguments->addWidget(m_form);
    }

    void run()
    {
        const Result<std::string> arguments = m_form->values();
        if (!arguments)
            return m_status->report(fail(arguments.error()));
        std::vector<std::string> connections;
        for (int i = 0; i < m_connection->count(); ++i) {
            if (!m_choosesConnection || i == m_connection->currentIndex())
                connections.push_back(m_connection->itemText(i).toStdString());
        }
        auto *client =
            new LocalClient(m_state,
                            {.name = windowClientName,
                             .scopes = {std::string(scope::read), std::string(scope::write)},
                             .connections = connections},
                            this);
        connect(client, &LocalClient::finished, this,
                [this](bool isError, const std::string &text) {
                    m_run->setEnabled(true);
                    m_status->set(Tone::Danger, isError ? "The tool reported an error." : "");
                    m_reply->setReply(text);
                });
        m_run->setEnabled(false);
        m_status->set(Tone::Accent, "Running. Closing this window cancels it.");
        client->call(m_tools.at(m_tool->currentIndex()).name, *arguments);
    }

    AppState &m_state;
    const std::vector<ExtensionManifest::ToolListing> m_tools;
    bool m_choosesConnection = false;
    QComboBox *m_tool;
    QComboBox *m_connection;
    QLabel *m_description;
    QVBoxLayout *m_arguments;
    SchemaForm *m_form = nullptr;
    Banner *m_status;
    CodeView *m_reply;
    QPushButton *m_run;
};

} // namespace

void openToolRunner(AppState &state, const ExtensionManifest &manifest, QWidget *parent)
{
    new ToolRunner(state, manifest, parent);
}

} // namespace countersign::ui
