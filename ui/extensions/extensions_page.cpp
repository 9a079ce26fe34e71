#include "ui/extensions/extensions_page.h"

#include "extensions/host/authoring.h"
#include "ui/extensions/extension_card.h"
#include "ui/extensions/extension_dialogs.h"
#include "ui/state/app_state.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/page.h"
#include "ui/widgets/phrases.h"

#include <QDesktopServices>
#include <QFileDialog>

namespace countersign::ui {

ExtensionsPage::ExtensionsPage(AppState &state)
    : m_state(state),
      m_notice(new Banner),
      m_cards(column({}, 12)),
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
         button(
             "&New extension",
             [this] {
                 openNewExtension(m_state, this, [this](const QString &file) { announce(file); });
             },
             "primary", "plus")});
    setLayout(cardPage(header, {m_notice, m_cards.layout(), m_empty}));
    connect(&state, &AppState::settingsChanged, m_notice, &Banner::clear);
    connect(&state, &AppState::extensionsChanged, this, &ExtensionsPage::refresh);
    connect(&state, &AppState::settingsChanged, this, &ExtensionsPage::refresh);
    m_counting.callOnTimeout([this] {
        for (const auto &[module, card] : m_cards.all())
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
    std::vector<ExtensionStatus> statuses = m_state.extensions();
    // The person's own come before the examples.
    std::ranges::stable_partition(statuses, [this](const ExtensionStatus &status) {
        return status.manifest.path.startsWith(m_state.home().extensionsFolder());
    });
    m_cards.update(
        statuses, [](const ExtensionStatus &status) { return status.manifest.module; },
        [this](const ExtensionStatus &) { return new ExtensionCard(m_state); },
        &ExtensionCard::set);
    m_empty->setVisible(statuses.empty());
}

void ExtensionsPage::announce(const QString &newFile)
{
    m_state.rescanExtensions();
    m_notice->set(Tone::Success, revealed(shortPath(newFile).toStdString())
                                     + " is in place. It runs once you switch it on.");
}

void ExtensionsPage::chooseFileToInstall()
{
    auto *dialog =
        new QFileDialog(this, "Install an extension", {}, "Extensions (*.so *.py *.yaml *.yml)");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, [this](const QString &file) {
        const Result<QString> installed = installExtension(file, m_state.home().extensionsFolder());
        if (installed)
            announce(*installed);
        else
            m_notice->report(fail(installed.error()));
    });
    dialog->open();
}

} // namespace countersign::ui
