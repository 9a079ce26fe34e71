#include "ui/shell/notices.h"

#include "ui/shell/allowance_notices.h"
#include "ui/state/app_state.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/question.h"

#include <QDesktopServices>
#include <QUrl>

namespace countersign::ui {
namespace {

QString problemsOf(const AppState &state)
{
    QStringList problems;
    if (!state.startProblem().empty())
        problems.append(revealed(state.startProblem()));
    for (const ExtensionStatus &status : state.extensions()) {
        if (status.state == ExtensionStatus::State::Failed)
            problems.append(revealed(fmt::format("The extension {} is not running. {}",
                                                 status.manifest.module, status.problem))
                                .left(400));
    }
    return problems.join('\n');
}

QString keychainText(const Configuration &configuration)
{
    const bool isLocked = configuration.keychainState() == Configuration::KeychainState::Locked;
    if (configuration.isWaitingForKeychain() && !configuration.unconfirmed().empty())
        return {}; // The notice with the button to review them says it.
    if (configuration.isWaitingForKeychain())
        return QString(
                   "The keychain %1. Nothing is served until it tells which rights you confirmed.")
            .arg(isLocked ? "is locked" : "has not answered");
    const bool isNeeded =
        std::ranges::any_of(configuration.written().connections, &ConnectionSettings::isInKeychain);
    return isLocked && isNeeded ? "The keychain is locked, so the DSNs in it cannot be read." : "";
}

QString unconfirmedText(const Configuration &configuration)
{
    const size_t count = configuration.unconfirmed().size();
    if (count == 0)
        return {};
    if (configuration.isWaitingForKeychain())
        return "The keychain does not answer, so it cannot tell which rights you confirmed. Wait "
               "for it, or review them to go on without it.";
    return QString("Rights were raised outside this window. %1 off until you confirm.")
        .arg(count == 1 ? "1 change is" : QString("%1 changes are").arg(count));
}

class Notices final : public QWidget {
public:
    explicit Notices(AppState &state)
        : m_state(state),
          m_configuration(state.configuration()),
          m_file(new Banner({button("Open the file",
                                    [&state] {
                                        QDesktopServices::openUrl(
                                            QUrl::fromLocalFile(state.home().settingsFile()));
                                    })})),
          m_keychain(new Banner({button("Un&lock", [this] { m_configuration.retryKeychain(); })})),
          m_unconfirmed(new Banner({button("Discard…", [this] { discard(); }),
                                    button("&Review…", [this] { review(); })})),
          m_actionProblem(new Banner),
          m_problems(new Banner),
          m_allowances(new AllowanceNotices(state.service().allowances()))
    {
        setLayout(
            column({m_file, m_keychain, m_unconfirmed, m_actionProblem, m_problems, m_allowances}));
        layout()->setContentsMargins(space::page, space::group, space::page, space::related);
        hide();
        connect(&state, &AppState::settingsChanged, m_actionProblem, &Banner::clear);
        for (const auto signal :
             {&AppState::settingsChanged, &AppState::statusChanged, &AppState::extensionsChanged})
            connect(&state, signal, this, &Notices::refresh);
    }

private:
    void refresh()
    {
        const std::string &fileProblem = m_configuration.fileProblem();
        m_file->set(
            Tone::Danger,
            fileProblem.empty()
                ? ""
                : revealed(fileProblem)
                      + " It is left as it is, and nothing can be saved until it is mended.");
        m_keychain->set(Tone::Warning, keychainText(m_configuration));
        m_unconfirmed->set(Tone::Warning, unconfirmedText(m_configuration));
        m_problems->set(Tone::Danger, problemsOf(m_state));
        m_allowances->refresh();
        setVisible(!layout()->isEmpty());
    }

    Configuration::Done reporter()
    {
        return [self = QPointer(this)](const Result<> &result) {
            if (!self)
                return;
            self->m_actionProblem->report(result);
            self->refresh();
        };
    }

    void discard()
    {
        Question question{.title = "Take these changes out of settings.json?",
                          .text = "The rest of the file stays as it is.",
                          .action = "Discard",
                          .isDestructive = true};
        std::ranges::transform(m_configuration.unconfirmed(), std::back_inserter(question.items),
                               revealed);
        ask(this, question, [this] { m_configuration.discardUnconfirmed(reporter()); });
    }

    void review()
    {
        const std::vector<std::string> shown = m_configuration.unconfirmed();
        Question question{.title = "Confirm changes made outside Countersign",
                          .text = "Agents can edit files too. Confirm only if you made all of "
                                  "these changes yourself.",
                          .action = "Confirm"};
        std::ranges::transform(shown, std::back_inserter(question.items), revealed);
        ask(this, question, [this, shown] { m_configuration.confirm(shown, reporter()); });
    }

    AppState &m_state;
    Configuration &m_configuration;
    Banner *m_file;
    Banner *m_keychain;
    Banner *m_unconfirmed;
    Banner *m_actionProblem;
    Banner *m_problems;
    AllowanceNotices *m_allowances;
};

} // namespace

QWidget *makeNotices(AppState &state)
{
    return new Notices(state);
}

} // namespace countersign::ui
