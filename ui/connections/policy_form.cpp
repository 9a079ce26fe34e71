#include "ui/connections/policy_form.h"

#include "mcp/base/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/phrases.h"
#include "ui/widgets/pill.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QSpinBox>

namespace countersign::ui {
namespace {

QSpinBox *limitEdit(const QString &name, int value, int least, int most)
{
    QSpinBox *edit = numberEdit(name, least, most);
    edit->setValue(value);
    return edit;
}

Item captioned(QSpinBox *edit)
{
    return {field(edit->accessibleName(), edit), 1};
}

} // namespace

PolicyForm::PolicyForm(const Settings &settings, ConnectionSettings connection)
    : m_original(std::move(connection)),
      m_name(lineEdit("Name")),
      m_mode(new QComboBox),
      m_environment(new QComboBox),
      m_maxRows(limitEdit("Rows in a result", m_original.maxRows, 1, 10'000'000)),
      m_maxResultBytes(limitEdit("Bytes in a result", m_original.maxResultBytes, 1024, 1 << 30)),
      m_timeout(limitEdit("Seconds for a query", m_original.queryTimeoutSeconds, 1, 86400)),
      m_maxConnections(limitEdit("Queries at once", m_original.maxConnections, 1, 256))
{
    m_name->setText(qt(m_original.name));
    m_mode->addItems({"Read-only", "Read-write: each write asks you",
                      "Admin: schema changes too, each asks you"});
    m_mode->setCurrentIndex(int(m_original.mode));
    for (const Environment environment :
         {Environment::Production, Environment::Staging, Environment::Development})
        m_environment->addItem(icon("dot", toneOf(environment)), titleOf(environment));
    m_environment->setCurrentIndex(int(m_original.environment));

    setLayout(column({field("Name that agents see", m_name), field("Access", m_mode),
                      field("Environment", m_environment),
                      row({captioned(m_maxRows), captioned(m_maxResultBytes)}, 12),
                      row({captioned(m_timeout), captioned(m_maxConnections)}, 12),
                      makeClientList(settings), Stretch()},
                     10));
    connect(m_mode, &QComboBox::currentIndexChanged, this, &PolicyForm::accessChanged);
}

QLayout *PolicyForm::makeClientList(const Settings &settings)
{
    QVBoxLayout *list = column({label("Agents that may use it", "caption")}, 6);
    for (const ClientSettings &client : settings.clients) {
        auto *box = new QCheckBox(qt(client.name));
        box->setMinimumWidth(80);
        // With several, who gets a new database is for the person to say.
        box->setChecked(m_original.name.empty()
                            ? settings.clients.size() == 1
                            : contains(settings.connectionsOf(client), m_original.name));
        list->addWidget(box);
        m_clients.append(box);
    }
    if (m_clients.isEmpty())
        list->addWidget(paragraph("None yet. You choose its connections when you connect one."));
    return list;
}

void PolicyForm::suggestName(const QString &name)
{
    m_name->setPlaceholderText(name);
}

ConnectionSettings PolicyForm::connection() const
{
    ConnectionSettings connection = m_original;
    const QString typed = m_name->text().trimmed();
    connection.name = (typed.isEmpty() ? m_name->placeholderText() : typed).toStdString();
    connection.mode = QueryMode(m_mode->currentIndex());
    connection.environment = Environment(m_environment->currentIndex());
    connection.maxRows = m_maxRows->value();
    connection.maxResultBytes = m_maxResultBytes->value();
    connection.queryTimeoutSeconds = m_timeout->value();
    connection.maxConnections = m_maxConnections->value();
    return connection;
}

std::vector<std::string> PolicyForm::clients() const
{
    std::vector<std::string> names;
    for (const QCheckBox *box : m_clients) {
        if (box->isChecked())
            names.push_back(box->text().toStdString());
    }
    return names;
}

} // namespace countersign::ui
