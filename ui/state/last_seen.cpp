#include "ui/state/last_seen.h"

#include "mcp/access/client_directory.h"

namespace countersign::ui {
namespace {

// Nothing that settings.json does not hold too.
QString lastSeenKey(const ClientSettings &client)
{
    return QString::fromStdString(client.tokenEnv + client.tokenSha256.substr(0, 16));
}

} // namespace

void LastSeen::update(const Settings &settings, const ClientDirectory &clients)
{
    QStringList gone = m_file.allKeys();
    for (const ClientSettings &client : settings.clients) {
        gone.removeAll(lastSeenKey(client));
        if (const std::optional<Instant> seen = clients.lastSeen(client.name);
            seen && seen != of(client))
            m_file.setValue(lastSeenKey(client), qint64(seen->time_since_epoch().count()));
    }
    for (const QString &key : gone)
        m_file.remove(key);
}

std::optional<Instant> LastSeen::of(const ClientSettings &client) const
{
    const uint seconds = m_file.value(lastSeenKey(client)).toUInt();
    return seconds == 0 ? std::nullopt : std::optional(Instant(std::chrono::seconds(seconds)));
}

} // namespace countersign::ui
