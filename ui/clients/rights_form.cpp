#include "ui/clients/rights_form.h"

#include "mcp/base/text.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/phrases.h"
#include "ui/widgets/pill.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QRegularExpression>

namespace countersign::ui {
namespace {

constexpr std::pair<std::string_view, const char *> scopeTitles[] = {
    {scope::read, "Read"},
    {scope::write, "Ask to write"},
    {scope::admin, "Ask to change the schema (admin)"}};

constexpr std::pair<int, const char *> lifetimesInDays[] = {
    {1, "In a day"}, {7, "In a week"}, {30, "In 30 days"}, {90, "In 90 days"}, {365, "In a year"}};

std::vector<std::string> checkedAmong(const std::vector<std::pair<std::string, QCheckBox *>> &boxes)
{
    std::vector<std::string> names;
    for (const auto &[name, box] : boxes) {
        if (box->isChecked())
            names.push_back(name);
    }
    return names;
}

} // namespace

RightsForm::RightsForm(const Settings &settings, ClientSettings client)
    : m_original(std::move(client)),
      m_name(lineEdit("Name")),
      m_expiry(new QComboBox),
      m_otherScopes(lineEdit("Other scopes", "Any that extensions check"))
{
    m_name->setText(qt(m_original.name));
    if (m_original.expiry)
        m_expiry->addItem(localTime(*m_original.expiry));
    m_expiry->addItem("Never", 0);
    for (const auto &[days, title] : lifetimesInDays)
        m_expiry->addItem(title, days);
    // The connections come last, since there may be hundreds.
    setLayout(column({field("Name in dialogs and the log", m_name), makeScopeList(),
                      field("Other scopes", m_otherScopes), field("Expires", m_expiry),
                      makeConnectionList(settings), Stretch()},
                     14));
}

QLayout *RightsForm::makeScopeList()
{
    QVBoxLayout *list = column({label("It may", "caption")}, 6);
    std::vector<std::string> others = m_original.scopes;
    for (const auto &[name, title] : scopeTitles) {
        auto *box = new QCheckBox(title);
        box->setChecked(std::erase(others, name) > 0);
        list->addWidget(box);
        m_scopes.emplace_back(name, box);
    }
    m_otherScopes->setText(qt(joined(others, " ")));
    // Changing the schema is a write.
    QCheckBox *write = m_scopes[1].second;
    QCheckBox *admin = m_scopes[2].second;
    connect(admin, &QCheckBox::toggled, write,
            [write](bool isOn) { write->setChecked(isOn || write->isChecked()); });
    connect(write, &QCheckBox::toggled, admin,
            [admin](bool isOn) { admin->setChecked(isOn && admin->isChecked()); });
    return list;
}

QLayout *RightsForm::makeConnectionList(const Settings &settings)
{
    QVBoxLayout *list = column({label("On these connections", "caption")}, 6);
    const std::vector<std::string> given = settings.connectionsOf(m_original);
    for (const ConnectionSettings &connection : settings.connections) {
        auto *box = new QCheckBox(qt(connection.name));
        box->setMinimumWidth(80);
        box->setToolTip(plainToolTip(box->text())); // A long name is cut off.
        box->setChecked(contains(given, connection.name));
        list->addLayout(row(
            {{box, 1}, new Pill(titleOf(connection.environment), toneOf(connection.environment))}));
        m_connections.emplace_back(connection.name, box);
    }
    if (m_connections.empty())
        list->addWidget(paragraph("None yet. When you add one, you choose who may use it."));
    return list;
}

ClientSettings RightsForm::client() const
{
    ClientSettings client = m_original;
    client.name = m_name->text().trimmed().toStdString();
    client.connections = checkedAmong(m_connections);
    client.scopes = checkedAmong(m_scopes);
    static const QRegularExpression separators("[\\s,]+");
    for (const QString &other : m_otherScopes->text().split(separators, Qt::SkipEmptyParts))
        client.scopes.push_back(other.toStdString());
    if (const QVariant days = m_expiry->currentData(); days.toInt() > 0)
        client.expiry = currentInstant() + std::chrono::days(days.toInt());
    else if (days.isValid())
        client.expiry.reset();
    return client;
}

} // namespace countersign::ui
