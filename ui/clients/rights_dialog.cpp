#include "ui/clients/client_dialogs.h"
#include "ui/clients/client_edits.h"
#include "ui/clients/rights_form.h"
#include "ui/state/app_state.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/dialog_frame.h"

namespace countersign::ui {

void openRightsDialog(AppState &state, const std::string &clientName, QWidget *parent)
{
    const ClientSettings *client = state.settings().client(clientName);
    if (!client)
        return;
    auto *dialog = new DialogFrame("Rights of " + qt(clientName), parent);
    auto *form = new RightsForm(state.settings(), *client);
    auto *problem = new Banner;
    const auto onSaved = [dialog = QPointer(dialog), problem](const Result<> &saved) {
        if (dialog && saved)
            dialog->accept();
        else if (dialog)
            problem->report(saved);
    };
    const auto save = [&state, clientName, form, onSaved] {
        ClientSettings edited = form->client();
        // A token that was replaced while the form was open must not come back.
        if (const ClientSettings *now = state.settings().client(clientName)) {
            edited.tokenSha256 = now->tokenSha256;
            edited.tokenEnv = now->tokenEnv;
        }
        saveClient(state, clientName, edited, onSaved);
    };
    QPushButton *confirm = button("&Save", save, "primary");
    dialog->open(
        column({paragraph("Changes apply at once. The token stays the same."), problem, form}, 12),
        {button("Cancel", [dialog] { dialog->reject(); }), confirm}, 440);
    confirm->setDefault(true);
}

} // namespace countersign::ui
