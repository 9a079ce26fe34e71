#include "mcp/access/client_directory.h"
#include "mcp/base/crypto.h"
#include "mcp/base/text.h"
#include "ui/clients/client_dialogs.h"
#include "ui/clients/client_edits.h"
#include "ui/clients/diff_view.h"
#include "ui/clients/rights_form.h"
#include "ui/state/app_state.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/dialog_frame.h"
#include "ui/widgets/phrases.h"

#include <QApplication>

namespace countersign::ui {
namespace {

// No token is shown: nobody needs to copy one here.
QString markedLines(const QString &mark, std::string_view lines)
{
    if (lines.empty())
        return {};
    return mark + revealed(lines).replace(tokenPattern(), "cs_••••••••").replace('\n', '\n' + mark)
           + '\n';
}

class ConnectDialog final : public DialogFrame {
public:
    using Plan = ConfigChange::Plan;

    ConnectDialog(AppState &state, ConfigChange change, const Result<Plan> &plan, QWidget *parent,
                  std::function<void(const QString &)> onConnected)
        : DialogFrame("Connect " + change.app.name, parent),
          m_state(state),
          m_change(std::move(change)),
          m_onConnected(std::move(onConnected))
    {
        const ClientSettings *known =
            plan ? clientWhoseTokenIsIn(plan->edit.removed, state.settings()) : nullptr;
        ClientSettings client = known ? *known : newClient(state, m_change.app.name.toStdString());
        m_previousName = known ? known->name : "";
        client.tokenSha256 = sha256Hex(m_change.token);
        if (client.hasExpired())
            client.expiry.reset();
        m_form = new RightsForm(state.settings(), std::move(client));
        m_form->setFixedWidth(290);
        m_lines->setMinimumHeight(220);

        QLabel *summary =
            paragraph(known ? QString("%1 gets a new token, and its old one stops working.")
                                  .arg(qt(known->name))
                            : "It gets a token of its own, with the rights that you choose here.");
        QLayout *file = column({m_caption, m_warning, {m_lines, 1}, m_assurance});
        open(
            column({summary, m_problem, {padded(row({m_form, {file, 1}}, 24), 0, space::tight), 1}},
                   10),
            {button("Cancel", [this] { reject(); }), m_connect}, 900);
        m_connect->setDefault(true);
        showPlan(plan);
    }

private:
    // Once the file is being written, its token must reach the settings.
    void reject() override
    {
        if (!m_isWriting)
            DialogFrame::reject();
    }

    void showPlan(const Result<Plan> &plan)
    {
        const QString path = revealed(shortPath(m_change.app.file).toStdString());
        m_plan = plan;
        m_connect->setText(plan ? "&Connect" : "&Look again");
        if (!plan) {
            m_problem->report(fail(plan.error()));
            m_caption->setText("Would go into " + path);
            m_lines->setLines(
                markedLines("  ", m_change.app.edit({}, m_change.server, m_change.token)->added));
            m_warning->clear();
            m_assurance->setText(
                "Mend the file and look again, or create a token and add it by hand.");
            return;
        }
        m_caption->setText((plan->before ? "The change to " : "The new file ") + path);
        m_lines->setLines(markedLines("− ", plan->edit.removed)
                          + markedLines("+ ", plan->edit.added));
        m_warning->set(Tone::Warning, revealed(joined(plan->warnings, " ")));
        m_assurance->setText(plan->before
                                 ? "The file is backed up first. All else in it stays as it is."
                                 : "Only you will be able to read it.");
    }

    void planAgain()
    {
        m_state.inBackground(
            this, [change = m_change] { return change.plan(); },
            [this](const Result<Plan> &plan) { showPlan(plan); });
    }

    // The file comes first: if it cannot be written, a client that was connected keeps its token.
    void writeFile()
    {
        if (m_isWriting)
            return;
        m_problem->clear();
        if (!m_plan)
            return planAgain();
        const ClientSettings client = m_form->client();
        if (const Result<> valid = checkClient(m_state, m_previousName, client); !valid)
            return m_problem->report(valid);
        m_isWriting = true;
        m_state.inBackground(
            this,
            [change = m_change, shown = *m_plan,
             folder = m_state.home().path() + "/client-backups"] {
                return change.apply(shown, folder);
            },
            [this, client](const Result<QString> &backup) {
                if (!backup)
                    return finish(backup);
                saveClient(m_state, m_previousName, client,
                           [self = QPointer(this), backup](const Result<> &saved) {
                               if (self)
                                   self->finish(saved ? backup
                                                      : fail(saved.error().code,
                                                             "The file is changed, but its token "
                                                             "does not work yet. {}",
                                                             saved.error().message));
                           });
            });
    }

    void finish(const Result<QString> &backup)
    {
        m_isWriting = false;
        if (!backup) {
            m_problem->report(fail(backup.error()));
            return planAgain();
        }
        m_onConnected(
            m_change.app.name + " is set up. " + m_change.app.nextStep
            + (backup->isEmpty() ? "" : "\nIts old file is kept as " + shortPath(*backup)));
        accept();
    }

    AppState &m_state;
    const ConfigChange m_change;
    const std::function<void(const QString &)> m_onConnected;
    std::string m_previousName;
    Result<Plan> m_plan;
    bool m_isWriting = false;
    RightsForm *m_form;
    Banner *m_problem = new Banner;
    Banner *m_warning = new Banner;
    QLabel *m_caption = new ElidedLabel({}, "caption");
    DiffView *m_lines = new DiffView("The change to the file");
    QLabel *m_assurance = paragraph();
    QPushButton *m_connect = button("&Connect", [this] { writeFile(); }, "primary");
};

} // namespace

void openConnectDialog(AppState &state, const ClientApp &app, QWidget *parent,
                       const std::function<void(const QString &)> &onConnected)
{
    const ConfigChange change{app, addressOf(state), newToken()};
    state.inBackground(
        parent, [change] { return change.plan(); },
        [=, &state](const Result<ConfigChange::Plan> &plan) {
            // A double click asks twice before the first dialog is there.
            if (!QApplication::activeModalWidget())
                new ConnectDialog(state, change, plan, parent, onConnected);
        });
}

} // namespace countersign::ui
