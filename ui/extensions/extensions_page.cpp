#include "ui/extensions/extensions_page.h"

#include "mcp/base/text.h"
#include "ui/extensions/extension_card.h"
#include "ui/state/app_state.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/question.h"

#include <QDesktopServices>
#include <QScrollArea>
#include <QUrl>

namespace countersign::ui {

ExtensionsPage::ExtensionsPage(AppState &state)
    : m_state(state),
      m_problem(new Banner),
      m_list(column({}, 12)),
      m_empty(emptyState("extension", "No extensions yet",
                         "Put a plugin in the extensions folder, and it appears here. Nothing runs "
                         "until you switch it on."))
{
    m_empty->setMinimumHeight(360);
    QPushButton *open = button(
        "Open &folder",
        [&state] {
            QDesktopServices::openUrl(QUrl::fromLocalFile(state.home().extensionsFolder()));
        },
        "", "folder");
    QPushButton *rescan =
        iconButton("refresh", "Look for extensions again", [&state] { state.rescanExtensions(); });
    QLayout *header =
        pageHeader("Extensions",
                   "Tools of your own for agents. They pass the same gate, and the same approval.",
                   {rescan, open});
    setLayout(column({scrolling(padded(
        column({header, m_problem, m_list, m_empty, Stretch()}, space::card), space::page, 24))}));
    connect(&state, &AppState::extensionsChanged, this, &ExtensionsPage::refresh);
    connect(&state, &AppState::settingsChanged, this, &ExtensionsPage::refresh);
}

void ExtensionsPage::showEvent(QShowEvent *)
{
    m_state.rescanExtensions();
}

void ExtensionsPage::refresh()
{
    std::map<std::string, ExtensionCard *> cards;
    for (const ExtensionStatus &status : m_state.extensions()) {
        const std::string &module = status.manifest.module;
        const auto kept = m_cards.extract(module);
        ExtensionCard *card =
            kept ? kept.mapped()
                 : new ExtensionCard(std::bind_front(&ExtensionsPage::toggle, this));
        if (!kept)
            m_list->insertWidget(int(cards.size()), card);
        card->set(status, m_state.settings().extension(module),
                  m_state.configuration().effective().extension(module) != nullptr);
        cards[module] = card;
    }
    for (const auto &[module, gone] : std::exchange(m_cards, cards))
        gone->deleteLater();
    m_empty->setVisible(m_cards.empty());
}

void ExtensionsPage::toggle(const ExtensionManifest &manifest)
{
    const auto edit = [this, manifest](bool isEnabled) {
        const auto change = [manifest, isEnabled](Settings &settings) {
            std::erase_if(settings.extensions, [&](const auto &extension) {
                return equalsIgnoringCase(extension.module, manifest.module);
            });
            if (isEnabled)
                settings.extensions.push_back(
                    {.module = manifest.module, .scopes = manifest.scopes});
        };
        m_state.configuration().edit(change, m_problem->reporter());
    };
    if (m_state.settings().extension(manifest.module))
        return edit(false);

    Question question{.title = QString("Enable %1?").arg(revealed(manifest.name)),
                      .text = "It is native code that runs inside Countersign, with your rights. "
                              "Enable only what you trust.",
                      .action = "Enable"};
    std::ranges::transform(manifest.scopes, std::back_inserter(question.items), explainGrant);
    ask(this, question, [edit] { edit(true); });
}

} // namespace countersign::ui
