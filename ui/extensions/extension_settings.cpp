#include "extensions/host/extension_config.h"
#include "mcp/base/text.h"
#include "ui/extensions/extension_dialogs.h"
#include "ui/extensions/schema_form.h"
#include "ui/state/app_state.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/dialog_frame.h"

#include <QCheckBox>
#include <QComboBox>
#include <nlohmann/json.hpp>

namespace countersign::ui {
namespace {

QString trustNote(ExtensionKind kind)
{
    constexpr const char *notes[] = {
        "It is native code that runs inside Countersign, with your rights. Enable only what you "
        "trust.",
        "It is Python code that runs on this computer, with your rights. Enable only what you "
        "trust.",
        "It holds only SQL. Its statements pass the same checks as an agent's."};
    return notes[int(kind)];
}

class SettingsDialog final : public DialogFrame {
public:
    SettingsDialog(AppState &state, ExtensionManifest manifest,
                   const std::optional<ExtensionSettings> &previous, QWidget *parent)
        : DialogFrame((state.settings().extension(manifest.module) ? "Settings of " : "Enable ")
                          + revealed(manifest.name),
                      parent),
          m_state(state),
          m_manifest(std::move(manifest)),
          m_connection(new QComboBox),
          m_config(new SchemaForm(m_manifest.configSchemaJson,
                                  previous.value_or(ExtensionSettings()).config)),
          m_problem(new Banner)
    {
        QWidget *options = card(column({field("Connection", m_connection), m_config}, 10));
        offerConnections(previous ? previous->connection : "");
        QLayout *body = column({paragraph(trustNote(m_manifest.kind)),
                                card(makeScopeList(previous)), options, m_problem, Stretch()},
                               12);
        // A YAML tool names its own connection, and has no code to configure.
        if (m_manifest.kind == ExtensionKind::Yaml)
            options->hide();
        QPushButton *cancel = button("Cancel", [this] { reject(); });
        open(body,
             {cancel, button(
                          state.settings().extension(m_manifest.module) ? "&Save" : "&Enable",
                          [this] { save(); }, "primary")},
             540);
        cancel->setFocus();
    }

private:
    QLayout *makeScopeList(const std::optional<ExtensionSettings> &previous)
    {
        QVBoxLayout *list = column(
            {label(m_manifest.scopes.empty() ? "It asks for no scopes" : "It asks for these scopes",
                   "caption")});
        for (const std::string_view scope : grant::all) {
            const bool isGranted = previous && contains(previous->scopes, scope);
            if (!contains(m_manifest.scopes, scope) && !isGranted)
                continue;
            auto *box = new QCheckBox(explainGrant(scope));
            box->setAccessibleName(qt(scope));
            // The two that go round the dialog or the keychain are never ticked for the person.
            box->setChecked(previous ? isGranted : scope == grant::read || scope == grant::write);
            list->addWidget(box);
            m_scopes.append(box);
        }
        return list;
    }

    void offerConnections(const std::string &bound)
    {
        m_connection->addItem("Any that its caller may use");
        for (const ConnectionSettings &connection : m_state.settings().connections)
            m_connection->addItem("Only " + qt(connection.name), qt(connection.name));
        if (!bound.empty() && m_connection->findData(qt(bound)) < 0)
            m_connection->addItem("Only " + revealed(bound), qt(bound));
        m_connection->setCurrentIndex(bound.empty() ? 0 : m_connection->findData(qt(bound)));
    }

    void save()
    {
        const Result<std::string> config = m_config->values();
        const Result<Json> checked = config.and_then(
            [this](const std::string &text) { return ownConfig(m_manifest, text); });
        if (!checked)
            return m_problem->report(fail(checked.error()));
        // Saving confirms the code, which must be the code that was shown.
        m_state.rescanExtensions();
        if (m_state.codeDigest(m_manifest.module) != m_manifest.digest)
            return m_problem->set(
                Tone::Danger,
                "Its file has changed since this window opened. Cancel, and look at it again.");

        ExtensionSettings chosen{
            m_manifest.module, *config, {}, m_connection->currentData().toString().toStdString()};
        for (const QCheckBox *box : m_scopes) {
            if (box->isChecked())
                chosen.scopes.push_back(box->accessibleName().toStdString());
        }
        const auto change = [chosen](Settings &settings) {
            const ExtensionSettings *listed = settings.extension(chosen.module);
            (listed ? settings.extensions[listed - settings.extensions.data()]
                    : settings.extensions.emplace_back()) = chosen;
        };
        m_state.configuration().edit(change, [self = QPointer(this)](const Result<> &saved) {
            if (self)
                saved ? self->accept() : self->m_problem->report(saved);
        });
    }

    AppState &m_state;
    const ExtensionManifest m_manifest;
    QList<QCheckBox *> m_scopes;
    QComboBox *m_connection;
    SchemaForm *m_config;
    Banner *m_problem;
};

} // namespace

QString explainGrant(std::string_view scope)
{
    constexpr const char *meanings[] = {
        "Reads what its caller may read", "Writes, each time that you approve",
        "Writes without asking you", "Sees the DSN, with its password"};
    const auto *known = std::ranges::find(grant::all, scope);
    return known == grant::all.end()
               ? revealed(scope)
               : QString("%1 (%2)").arg(meanings[known - grant::all.begin()], qt(scope));
}

void openExtensionSettings(AppState &state, const ExtensionManifest &manifest,
                           const std::optional<ExtensionSettings> &previous, QWidget *parent)
{
    new SettingsDialog(state, manifest, previous, parent);
}

} // namespace countersign::ui
