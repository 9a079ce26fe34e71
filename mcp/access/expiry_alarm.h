#pragma once

#include "mcp/settings/settings.h"

#include <QTimer>

#include <functional>

namespace countersign {

// Rings, on the thread that made it, when a client's token expires. New calls are refused from that
// moment anyway; applying the settings again then also ends those under way.
class ExpiryAlarm {
public:
    explicit ExpiryAlarm(std::function<void()> onExpired);

    void watch(const Settings &settings);

private:
    void check();
    void wind();

    std::function<void()> m_onExpired;
    std::vector<Instant> m_expiries;
    QTimer m_timer;
};

} // namespace countersign
