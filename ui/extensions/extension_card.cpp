#include "ui/extensions/extension_card.h"

#include "mcp/base/text.h"
#include "ui/extensions/extension_dialogs.h"
#include "ui/state/app_state.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/phrases.h"
#include "ui/widgets/pill.h"
#include "ui/widgets/switch.h"

namespace countersign::ui {
namespace {

using State = ExtensionStatus::State;

std::pair<QString, Tone> describe(State state, bool isEnabled, bool isConfirmed)
{
    if (isEnabled && !isConfirmed)
        return {"Not confirmed", Tone::Warning};
    switch (state) {
    case State::Running:
        return {"Running", Tone::Success};
    case State::Stopping:
        return {"Finishing its calls", Tone::Warning};
    case State::Failed:
        return {"Failed", Tone::Danger};
    case State::Off:
        break;
    }
    return {isEnabled ? "Starting" : "Off", Tone::Neutral};
}

QString originOf(const ExtensionManifest &manifest)
{
    constexpr const char *kinds[] = {"C++", "Python", "YAML"};
    QStringList parts{kinds[int(manifest.kind)], revealed(manifest.version),
                      revealed(manifest.path.section('/', -1).toStdString())};
    parts.removeAll({});
    return manifest.path.isEmpty() ? QString() : parts.join("  ·  ");
}

QString scopeLines(const ExtensionManifest &manifest, const ExtensionSettings *settings)
{
    QStringList lines;
    for (const std::string_view scope : grant::all) {
        const bool isGranted = settings && contains(settings->scopes, scope);
        if (isGranted || contains(manifest.scopes, scope))
            lines.append(QString(!settings   ? ""
                                 : isGranted ? "Granted: "
                                             : "Not granted: ")
                         + explainGrant(scope));
    }
    return lines.isEmpty() ? "None" : lines.join('\n');
}

QString offerLines(const ExtensionManifest &manifest)
{
    std::vector<std::string> tools;
    std::ranges::transform(manifest.tools, std::back_inserter(tools),
                           &ExtensionManifest::ToolListing::name);
    QStringList lines;
    for (const auto &[kind, names] : {std::pair("Tools", tools),
                                      {"Resources", manifest.resources},
                                      {"Prompts", manifest.prompts}}) {
        if (!names.empty())
            lines.append(revealed(fmt::format("{}: {}", kind, joined(names))));
    }
    return lines.isEmpty() ? "Nothing that shows before it runs" : lines.join('\n');
}

Item fact(const QString &caption, QLabel *value)
{
    return {column({label(caption, "caption"), value, Stretch()}, space::tight), 1};
}

} // namespace

ExtensionCard::ExtensionCard(AppState &state)
    : m_state(state),
      m_name(new ElidedLabel({}, "heading")),
      m_origin(new ElidedLabel({}, "muted")),
      m_pill(new Pill),
      m_switch(new Switch({})),
      m_description(paragraph()),
      m_scopes(paragraph({}, "")),
      m_offers(paragraph({}, "")),
      m_problem(new Banner),
      m_actionProblem(new Banner),
      m_notes(new Banner),
      m_wantsMore(new Banner({button("Review scopes…", [this] { openSettings(); })})),
      m_sources(new Banner({button("Move to the keychain…",
                                   [this] {
                                       moveSourcesToKeychain(m_state, m_status.manifest, this,
                                                             m_actionProblem->reporter());
                                   })})),
      m_counts(label({}, "muted")),
      m_run(button(
          "Run a tool…", [this] { openToolRunner(m_state, m_status.manifest, this); }, "", "play")),
      m_actions(
          widgetOf(row({m_run,
                        button(
                            "Settings…", [this] { openSettings(); }, "", "edit"),
                        button(
                            "Log…", [this] { openExtensionLog(m_status, this); }, "", "pulse"),
                        button(
                            "Reload", [this] { m_state.reloadExtension(m_status.manifest.module); },
                            "", "refresh"),
                        Stretch(), m_counts})))
{
    setProperty("role", "card");
    QLayout *head = row({new IconView(icon("extension", Tone::Accent), 22),
                         m_name,
                         {m_origin, 1},
                         m_pill,
                         m_switch},
                        10);
    setLayout(padded(
        column({head, m_description, m_problem, m_actionProblem, m_wantsMore, m_sources, m_notes,
                frame("rule"),
                row({fact("Scopes", m_scopes), fact("Offers", m_offers)}, space::group), m_actions},
               10),
        space::card, space::group));
    connect(m_switch, &Switch::clicked, this, &ExtensionCard::toggle);
}

const ExtensionSettings *ExtensionCard::settings() const
{
    return m_state.settings().extension(m_status.manifest.module);
}

void ExtensionCard::set(const ExtensionStatus &status)
{
    m_status = status;
    const ExtensionManifest &manifest = m_status.manifest;
    // What is in effect: saving the form must not confirm a change that it did not show.
    const ExtensionSettings *effective =
        m_state.configuration().effective().extension(manifest.module);
    if (effective)
        m_lastSettings = *effective;
    setAccessibleName(revealed(manifest.name));
    m_name->setText(accessibleName());
    m_origin->setText(originOf(manifest));
    m_description->setText(revealed(manifest.description));
    m_description->setVisible(!manifest.description.empty());
    m_scopes->setText(scopeLines(manifest, effective));
    m_offers->setText(offerLines(manifest));

    const auto [state, tone] = describe(status.state, settings() != nullptr, effective != nullptr);
    m_pill->set(state, tone);
    m_switch->setAccessibleName("Enable " + accessibleName());
    m_switch->setChecked(settings() != nullptr);
    m_switch->setEnabled(settings() != nullptr
                         || (manifest.problem.empty() && !manifest.path.isEmpty()));
    m_actions->setVisible(effective != nullptr);
    m_run->setEnabled(status.state == State::Running && !manifest.tools.empty());
    showNotices();
    showCallCounts();
}

void ExtensionCard::showNotices()
{
    const ExtensionManifest &manifest = m_status.manifest;
    std::vector<std::string> lacking = settings() ? manifest.scopes : std::vector<std::string>();
    std::erase_if(lacking,
                  [this](const std::string &scope) { return contains(settings()->scopes, scope); });
    m_problem->set(Tone::Danger, revealed(utf8Prefix(m_status.problem, 2000)));
    m_notes->set(Tone::Neutral, revealed(joined(manifest.notes, "\n")));
    m_wantsMore->set(
        Tone::Warning,
        lacking.empty()
            ? ""
            : revealed(fmt::format("It wants more than you have granted: {}.", joined(lacking))));
    m_sources->set(Tone::Warning,
                   manifest.ownSources.empty()
                       ? ""
                       : revealed(fmt::format("The file describes databases of its own: {}. Its "
                                              "tools use only your connections of those names.",
                                              joined(manifest.ownSources))));
}

void ExtensionCard::showCallCounts()
{
    const long long calls = m_status.activity->calls;
    const long long failures = m_status.activity->failures;
    m_counts->setText(countText(calls, "call", "calls")
                      + (failures > 0 ? QString(", %L1 failed").arg(failures) : ""));
}

void ExtensionCard::toggle()
{
    if (!settings())
        return openSettings();
    m_state.disableExtension(m_status.manifest.module, m_actionProblem->reporter());
}

void ExtensionCard::openSettings()
{
    openExtensionSettings(m_state, m_status.manifest, m_lastSettings, this);
}

} // namespace countersign::ui
