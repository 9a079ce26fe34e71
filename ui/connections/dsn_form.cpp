#include "ui/connections/dsn_form.h"

#include "mcp/base/text.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/phrases.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QTabBar>

namespace countersign::ui {
namespace {

using sql::Dialect;

std::string textOf(const QLineEdit *edit)
{
    return edit->text().trimmed().toStdString();
}

std::string pathOf(const QLineEdit *edit)
{
    const std::string path = textOf(edit);
    return path.starts_with("~/") ? QDir::homePath().toStdString() + path.substr(1) : path;
}

void setConcealed(QLineEdit *edit, bool isConcealed)
{
    edit->setEchoMode(isConcealed ? QLineEdit::Password : QLineEdit::Normal);
}

QLineEdit *withRevealButton(QLineEdit *edit)
{
    QAction *reveal = edit->addAction(icon("view"), QLineEdit::TrailingPosition);
    reveal->setText("Show or hide (Ctrl+E)");
    reveal->setShortcut(Qt::CTRL | Qt::Key_E);
    reveal->setShortcutContext(Qt::WidgetShortcut);
    QObject::connect(reveal, &QAction::triggered, edit,
                     [edit] { setConcealed(edit, edit->echoMode() == QLineEdit::Normal); });
    return edit;
}

QLineEdit *withBrowseButton(QLineEdit *edit)
{
    QAction *browse = edit->addAction(icon("folder"), QLineEdit::TrailingPosition);
    browse->setText("Choose a file (Ctrl+O)");
    browse->setShortcut(Qt::CTRL | Qt::Key_O);
    browse->setShortcutContext(Qt::WidgetShortcut);
    QObject::connect(browse, &QAction::triggered, edit, [edit] {
        auto *dialog = new QFileDialog(edit, edit->accessibleName(), qt(pathOf(edit)));
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setFileMode(QFileDialog::ExistingFile);
        QObject::connect(dialog, &QFileDialog::fileSelected, edit, [edit](const QString &file) {
            edit->setText(file);
            emit edit->textEdited(file);
        });
        dialog->open();
    });
    return edit;
}

QWidget *captioned(QLineEdit *edit)
{
    return field(edit->accessibleName(), edit);
}

} // namespace

DsnForm::DsnForm()
    : m_paste(
          lineEdit("Paste a DSN, or fill in the form", "postgresql://user:password@host/database")),
      m_pasteProblem(new Banner),
      m_engine(tabs("Engine", {titleOf(Dialect::Sqlite), titleOf(Dialect::PostgreSql),
                               titleOf(Dialect::MySql), titleOf(Dialect::Odbc)})),
      m_file(withBrowseButton(lineEdit("Database file", "/path/to/file.db"))),
      m_odbc(
          withRevealButton(lineEdit("ODBC connection string", "Driver={…};Server=…;UID=…;PWD=…"))),
      m_host(lineEdit("Host or socket", "localhost")),
      m_port(lineEdit("Port")),
      m_database(lineEdit("Database")),
      m_user(lineEdit("User")),
      m_password(withRevealButton(lineEdit("Password"))),
      m_tls(new QComboBox),
      m_caFile(withBrowseButton(lineEdit("CA certificate", "The system's"))),
      m_options(withRevealButton(lineEdit("Other options", "name=value&name=value"))),
      m_usesSsh(new QCheckBox("Connect through an SSH tunnel")),
      m_sshDestination(lineEdit("SSH server", "user@host:22, or a Host of your ssh config")),
      m_sshKey(withBrowseButton(lineEdit("Key file", "Your agent or config"))),
      m_sshJump(lineEdit("Jump hosts", "None")),
      m_filePart(makeFilePart()),
      m_serverPart(makeServerPart()),
      m_odbcPart(makeOdbcPart())
{
    setLayout(column({captioned(m_paste), m_pasteProblem, row({m_engine, Stretch()}), m_filePart,
                      m_serverPart, m_odbcPart, Stretch()},
                     12));
    showParts();

    for (const QLineEdit *edit : findChildren<QLineEdit *>()) {
        if (edit != m_paste)
            connect(edit, &QLineEdit::textEdited, this, &DsnForm::edited);
    }
    connect(m_paste, &QLineEdit::textEdited, this, [this] { takePasted(false); });
    connect(m_paste, &QLineEdit::editingFinished, this, [this] { takePasted(true); });
    connect(m_engine, &QTabBar::currentChanged, this, &DsnForm::edited);
    connect(m_tls, &QComboBox::activated, this, &DsnForm::edited);
    connect(m_usesSsh, &QCheckBox::clicked, this, &DsnForm::edited);
    connect(this, &DsnForm::edited, this, &DsnForm::showParts);
}

QWidget *DsnForm::makeFilePart()
{
    return widgetOf(column(
        {captioned(m_file), paragraph("The file must exist: Countersign never creates one.")}));
}

QWidget *DsnForm::makeServerPart()
{
    // In the order of TlsMode.
    m_tls->addItems({"Automatic", "Off", "If the server offers it", "Required, not verified",
                     "Verify the issuer", "Verify issuer and host"});
    m_tls->setToolTip(
        "Automatic verifies the issuer and the host name, unless the server is on this computer.");
    m_port->setFixedWidth(84);
    setConcealed(m_password, true);
    m_sshPart = widgetOf(column({captioned(m_sshDestination),
                                 row({{captioned(m_sshKey), 1}, {captioned(m_sshJump), 1}}, 12)},
                                10));
    return widgetOf(column({row({{captioned(m_host), 1}, captioned(m_port)}, 12),
                            row({{captioned(m_user), 1}, {captioned(m_password), 1}}, 12),
                            row({{captioned(m_database), 1}, {captioned(m_options), 1}}, 12),
                            row({{field("TLS", m_tls), 1}, {captioned(m_caFile), 1}}, 12),
                            padded(row({m_usesSsh}), 0, space::tight), m_sshPart},
                           10));
}

QWidget *DsnForm::makeOdbcPart()
{
    return widgetOf(column(
        {captioned(m_odbc),
         paragraph("For SQL Server, Oracle, Db2, Actian and others. ODBC cannot enforce read-only, "
                   "so use an account that may do no more than agents should.")}));
}

Dialect DsnForm::dialect() const
{
    return Dialect(m_engine->currentIndex());
}

void DsnForm::showParts()
{
    m_filePart->setVisible(dialect() == Dialect::Sqlite);
    m_odbcPart->setVisible(dialect() == Dialect::Odbc);
    m_serverPart->setVisible(dialect() == Dialect::PostgreSql || dialect() == Dialect::MySql);
    m_sshPart->setVisible(m_usesSsh->isChecked());
    m_port->setPlaceholderText(QString::number(Dsn{dialect()}.effectivePort()));
}

void DsnForm::takePasted(bool isFinished)
{
    const Result<Dsn> parsed = parseDsn(m_paste->text().toStdString());
    const bool isWrong = !parsed && !textOf(m_paste).empty();
    m_pasteProblem->set(Tone::Danger, isWrong ? revealed(parsed.error().message) : QString());
    if (!parsed)
        return;
    setDsn(*parsed);
    emit edited();
    // It may hold a password, which is in its own field now.
    if (isFinished)
        m_paste->clear();
}

void DsnForm::setDsn(const Dsn &dsn)
{
    const QSignalBlocker notAnEdit(this);
    const bool isServer = dsn.dialect == Dialect::PostgreSql || dsn.dialect == Dialect::MySql;
    std::vector<std::string> options;
    options.reserve(dsn.options.size());
    for (const auto &[name, value] : dsn.options)
        options.push_back(name + "=" + percentEncoded(value, " =/,:"));

    m_engine->setCurrentIndex(int(dsn.dialect));
    m_file->setText(dsn.dialect == Dialect::Sqlite ? qt(dsn.database) : QString());
    m_odbc->setText(dsn.dialect == Dialect::Odbc ? qt(dsn.database) : QString());
    m_database->setText(isServer ? qt(dsn.database) : QString());
    m_host->setText(qt(dsn.host));
    m_port->setText(dsn.port != 0 ? QString::number(dsn.port) : QString());
    m_user->setText(qt(dsn.user));
    m_password->setText(qt(dsn.password));
    m_tls->setCurrentIndex(int(dsn.tls));
    m_caFile->setText(qt(dsn.caFile));
    m_options->setText(qt(joined(options, "&")));
    m_usesSsh->setChecked(!dsn.ssh.destination.empty());
    m_sshDestination->setText(qt(dsn.ssh.destination));
    m_sshKey->setText(qt(dsn.ssh.keyFile));
    m_sshJump->setText(qt(dsn.ssh.jumpHosts));
    setConcealed(m_odbc, dsn.dialect == Dialect::Odbc && !dsn.secrets().empty());
    setConcealed(m_options, !Dsn{.dialect = dsn.dialect, .options = dsn.options}.secrets().empty());
    showParts();
}

Result<Dsn> DsnForm::dsn() const
{
    if (dialect() == Dialect::Sqlite && !QDir::isAbsolutePath(qt(pathOf(m_file))))
        return fail(Error::Code::Invalid, "Choose the database file, or type its whole path.");
    const Result<Dsn> typed =
        dialect() == Dialect::Sqlite ? Dsn{.dialect = dialect(), .database = pathOf(m_file)}
        : dialect() == Dialect::Odbc ? Dsn{.dialect = dialect(), .database = textOf(m_odbc)}
                                     : serverDsn();
    // What is stored is text, so it must hold up as text.
    return typed.map(formatDsn).and_then(parseDsn);
}

Result<Dsn> DsnForm::serverDsn() const
{
    const std::optional<long long> port = textOf(m_port).empty() ? 0 : toInteger(textOf(m_port));
    if (!port || *port < 0 || *port > 65535)
        return fail(Error::Code::Invalid, "The port must be a number from 1 to 65535.");
    std::string host = textOf(m_host);
    if (host.starts_with('[') && host.ends_with(']'))
        host = host.substr(1, host.size() - 2);
    if (std::ranges::count(host, ':') == 1 && host.find_first_of(",/") == std::string::npos)
        return fail(Error::Code::Invalid, "The port goes in its own field, not after the host.");

    Dsn dsn{.dialect = dialect(),
            .host = host.empty() ? "localhost" : host,
            .port = int(*port),
            .database = textOf(m_database),
            .user = textOf(m_user),
            .password = m_password->text().toStdString(),
            .tls = TlsMode(m_tls->currentIndex()),
            .caFile = pathOf(m_caFile)};
    if (m_usesSsh->isChecked() && textOf(m_sshDestination).empty())
        return fail(Error::Code::Invalid, "Name the SSH server, or switch the tunnel off.");
    if (m_usesSsh->isChecked())
        dsn.ssh = {textOf(m_sshDestination), pathOf(m_sshKey), textOf(m_sshJump)};
    for (const QString &option : m_options->text().split('&', Qt::SkipEmptyParts))
        dsn.options[option.section('=', 0, 0).trimmed().toStdString()] =
            percentDecoded(option.section('=', 1).trimmed().toStdString());
    return dsn;
}

QString DsnForm::suggestedName() const
{
    if (dialect() == Dialect::Odbc)
        return {};
    return dialect() == Dialect::Sqlite ? QFileInfo(m_file->text().trimmed()).baseName()
                                        : m_database->text().trimmed();
}

} // namespace countersign::ui
