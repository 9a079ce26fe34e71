#include "extensions/host/authoring.h"
#include "ui/extensions/extension_dialogs.h"
#include "ui/state/app_state.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/dialog_frame.h"

#include <QComboBox>
#include <QDesktopServices>
#include <QLineEdit>
#include <QUrl>

namespace countersign::ui {
namespace {

Result<QString> create(NewExtension wanted, const DatabaseAccess &database, const QString &folder)
{
    if (wanted.kind == ExtensionKind::Yaml) {
        const CallContext asPerson{
            .caller = std::make_shared<const Caller>(Caller{.scopes = {std::string(scope::read)}})};
        const Result<ConnectionFacts> facts =
            database.facts(asPerson, wanted.connection.toStdString());
        RETURN_IF_FAILED(facts);
        if (facts->dsn.dialect == sql::Dialect::Odbc)
            return fail(
                Error::Code::Invalid,
                "YAML tools work on SQLite, PostgreSQL, MySQL and MariaDB. For ODBC, use Python.");
        wanted.dialect = facts->dsn.dialect;
    }
    return createExtension(wanted, folder);
}

} // namespace

void openNewExtension(AppState &state, QWidget *parent,
                      const std::function<void(const QString &file)> &onCreated)
{
    auto *dialog = new DialogFrame("New extension", parent);
    QLineEdit *name = lineEdit("Name", "my_tools");
    auto *kind = new QComboBox;
    kind->addItem("Python: tools with logic of their own");
    for (const ConnectionSettings &connection : state.configuration().effective().connections)
        kind->addItem("YAML: SQL tools without code, for " + qt(connection.name),
                      qt(connection.name));
    auto *problem = new Banner;

    const auto finish = [onCreated, dialog, problem](const Result<QString> &path) {
        if (!path)
            return problem->report(fail(path.error()));
        onCreated(*path);
        QDesktopServices::openUrl(QUrl::fromLocalFile(*path));
        dialog->accept();
    };
    QPushButton *start = button(
        "C&reate",
        [=, &state] {
            const NewExtension wanted{
                name->text().trimmed().isEmpty() ? name->placeholderText() : name->text().trimmed(),
                kind->currentIndex() == 0 ? ExtensionKind::Python : ExtensionKind::Yaml,
                kind->currentData().toString()};
            state.inBackground(dialog,
                               std::bind_front(create, wanted,
                                               std::cref(state.service().database()),
                                               state.home().extensionsFolder()),
                               finish);
        },
        "primary");
    dialog->open(column({paragraph("Makes a small working file in the extensions folder, and opens "
                                   "it in your editor. It is reloaded each time that you save it."),
                         field("Name", name), field("Kind", kind), problem, Stretch()},
                        12),
                 {button("Cancel", [dialog] { dialog->reject(); }), start}, 500);
    start->setDefault(true);
    name->setFocus();
}

} // namespace countersign::ui
