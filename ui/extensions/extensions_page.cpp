#include "ui/extensions/extensions_page.h"

#include "extensions/host/authoring.h"
#include "ui/extensions/extension_card.h"
#include "ui/extensions/extension_dialogs.h"
#include "ui/state/app_state.h"
#include "ui/widgets/banner.h"

#include <QDesktopServices>
#include <QFileDialog>
#include <QScrollArea>

namespace countersign::ui {

ExtensionsPage::ExtensionsPage(AppState &state)
    : m_state(state),
      m_problem(new Banner),
      m_list(column({}, 12)),
      m_empty(emptyState(
          "extension", "No extensions yet",
          "Install one from a file, or start a new one. Nothing runs until you switch it on."))
{
    m_empty->setMinimumHeight(360);
    QPushButton *folder = iconButton("folder", "Open the extensions folder", [&state] {
        QDesktopServices::openUrl(QUrl::fromLocalFile(state.home().extensionsFolder()));
    });
    QLayout *header = pageHeader(
        "Extensions", "Tools of your own, in C++, Python or YAML. They pass the same checks.",
        {folder, button("&Install from a file…", [this] { chooseFileToInstall(); }),
         button("&New extension", [this] { openNewExtension(m_state, this); }, "primary", "plus")});
    setLayout(column({scrolling(padded(
        column({header, m_problem, m_list, m_empty, Stretch()}, space::card), space::page, 24))}));
    connect(&state, &AppState::extensionsChanged, this, &ExtensionsPage::refresh);
    connect(&state, &AppState::settingsChanged, this, &ExtensionsPage::refresh);
    m_counting.callOnTimeout([this] {
        for (const auto &[module, card] : m_cards)
            card->showCallCounts();
    });
}

void ExtensionsPage::showEvent(QShowEvent *)
{
    m_counting.start(1000);
    m_state.rescanExtensions();
}

void ExtensionsPage::hideEvent(QHideEvent *)
{
    m_counting.stop();
}

void ExtensionsPage::refresh()
{
    std::map<std::string, ExtensionCard *> cards;
    for (const ExtensionStatus &status : m_state.extensions()) {
        const std::string &module = status.manifest.module;
        const auto kept = m_cards.extract(module);
        ExtensionCard *card = kept ? kept.mapped() : new ExtensionCard(m_state);
        if (!kept)
            m_list->insertWidget(int(cards.size()), card);
        card->set(status);
        cards[module] = card;
    }
    for (const auto &[module, gone] : std::exchange(m_cards, cards))
        gone->deleteLater();
    m_empty->setVisible(m_cards.empty());
}

void ExtensionsPage::chooseFileToInstall()
{
    auto *dialog =
        new QFileDialog(this, "Install an extension", {}, "Extensions (*.so *.py *.yaml *.yml)");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, [this](const QString &file) {
        m_problem->report(
            installExtension(file, m_state.home().extensionsFolder()).map([](const QString &) {}));
        m_state.rescanExtensions();
    });
    dialog->open();
}

} // namespace countersign::ui
