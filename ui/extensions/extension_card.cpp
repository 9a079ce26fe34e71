#include "ui/extensions/extension_card.h"

#include "mcp/base/text.h"
#include "ui/widgets/banner.h"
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

QString scopeLines(const ExtensionManifest &manifest, const ExtensionSettings *settings)
{
    QStringList lines;
    for (const std::string &scope : manifest.scopes)
        lines.append(explainGrant(scope)
                     + (settings && !contains(settings->scopes, scope) ? " Not granted." : ""));
    return lines.isEmpty() ? "None" : lines.join('\n');
}

} // namespace

QString explainGrant(std::string_view scope)
{
    if (scope == grant::read)
        return "db:read  ·  Reads what its caller may read.";
    return scope == grant::write ? "db:write  ·  Writes, each time that you approve."
                                 : revealed(scope);
}

ExtensionCard::ExtensionCard(const std::function<void(const ExtensionManifest &)> &onToggle)
    : m_name(new ElidedLabel({}, "heading")),
      m_origin(new ElidedLabel({}, "muted")),
      m_state(new Pill),
      m_switch(new Switch({})),
      m_description(paragraph()),
      m_scopes(paragraph({}, "")),
      m_tools(paragraph({}, "")),
      m_problem(new Banner)
{
    setProperty("role", "card");
    m_tools->setFont(codeFont());
    const auto fact = [](const QString &caption, QLabel *value) {
        return Item(column({label(caption, "caption"), value, Stretch()}, space::tight), 1);
    };
    QLayout *head = row({new IconView(icon("extension", Tone::Accent), 22),
                         m_name,
                         {m_origin, 1},
                         m_state,
                         m_switch},
                        10);
    setLayout(padded(column({head, m_description, m_problem, frame("rule"),
                             row({fact("Scopes", m_scopes), fact("Tools", m_tools)}, space::group)},
                            10),
                     space::card, space::group));
    connect(m_switch, &Switch::clicked, this, [this, onToggle] { onToggle(m_manifest); });
}

void ExtensionCard::set(const ExtensionStatus &status, const ExtensionSettings *settings,
                        bool isConfirmed)
{
    m_manifest = status.manifest;
    m_name->setText(revealed(m_manifest.name));
    m_origin->setText(revealed(m_manifest.version + (m_manifest.version.empty() ? "" : "  ·  "))
                      + m_manifest.path.section('/', -1));
    m_description->setText(revealed(m_manifest.description));
    m_description->setVisible(!m_manifest.description.empty());
    m_scopes->setText(scopeLines(m_manifest, settings));
    m_tools->setText(m_manifest.tools.empty() ? "None" : revealed(joined(m_manifest.tools, "\n")));
    m_problem->set(Tone::Danger, revealed(status.problem));

    const auto [state, tone] = describe(status.state, settings != nullptr, isConfirmed);
    m_state->set(state, tone);
    m_switch->setAccessibleName("Enable " + m_name->text());
    m_switch->setChecked(settings != nullptr);
    m_switch->setEnabled(settings != nullptr || m_manifest.problem.empty());
}

} // namespace countersign::ui
