#include "ui/connections/connection_list.h"

#include "ui/state/app_state.h"
#include "ui/widgets/visible_text.h"

namespace countersign::ui {

QString ConnectionRow::stateText() const
{
    constexpr const char *texts[] = {"Not used yet", "Reachable", "Not reachable"};
    return isServed ? texts[int(state.reach)] : "Off";
}

Tone ConnectionRow::stateTone() const
{
    constexpr Tone tones[] = {Tone::Neutral, Tone::Success, Tone::Danger};
    return isServed ? tones[int(state.reach)] : Tone::Warning;
}

ConnectionList::ConnectionList(AppState &state, QObject *parent)
    : QAbstractListModel(parent), m_state(state)
{
    connect(&state, &AppState::settingsChanged, this, &ConnectionList::refresh);
    connect(&state, &AppState::statusChanged, this, &ConnectionList::refresh);
    refresh();
}

int ConnectionList::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : int(m_rows.size());
}

QVariant ConnectionList::data(const QModelIndex &index, int role) const
{
    if (!index.isValid())
        return {};
    const ConnectionRow &row = at(index);
    if (role == Qt::AccessibleTextRole)
        return qt(fmt::format("{}, {}, {}, ", row.settings.name, toString(row.settings.environment),
                              toString(row.settings.mode)))
               + row.stateText();
    return role == Qt::DisplayRole ? qt(row.settings.name) : QVariant();
}

QModelIndex ConnectionList::indexOf(const std::string &name) const
{
    return index(int(
        std::ranges::find_if(m_rows, [&name](const auto &row) { return row.settings.name == name; })
        - m_rows.begin()));
}

void ConnectionList::refresh()
{
    std::vector<ConnectionRow> rows;
    for (const ConnectionSettings &written : m_state.settings().connections) {
        // What agents meet, which is less than the file says while a change waits for confirmation.
        const ConnectionSettings *served =
            m_state.configuration().effective().connection(written.name);
        rows.push_back({served ? *served : written,
                        m_state.service().connections().stateOf(written.name), served != nullptr});
    }
    const auto nameOf = [](const ConnectionRow &row) { return row.settings.name; };
    if (std::ranges::equal(rows, m_rows, {}, nameOf, nameOf)) {
        m_rows = std::move(rows);
        if (!m_rows.empty())
            emit dataChanged(index(0), index(rowCount() - 1));
        return;
    }
    beginResetModel();
    m_rows = std::move(rows);
    endResetModel();
}

} // namespace countersign::ui
