#include "mcp/access/expiry_alarm.h"

namespace countersign {

ExpiryAlarm::ExpiryAlarm(std::function<void()> onExpired) : m_onExpired(std::move(onExpired))
{
    m_timer.setSingleShot(true);
    m_timer.setTimerType(Qt::PreciseTimer);
    m_timer.callOnTimeout([this] { check(); });
}

void ExpiryAlarm::watch(const Settings &settings)
{
    m_expiries.clear();
    for (const ClientSettings &client : settings.clients) {
        if (client.expiry && !client.hasExpired())
            m_expiries.push_back(*client.expiry);
    }
    wind();
}

void ExpiryAlarm::check()
{
    const size_t passed = std::erase_if(
        m_expiries, [now = currentInstant()](Instant expiry) { return expiry <= now; });
    wind();
    if (passed > 0)
        m_onExpired();
}

void ExpiryAlarm::wind()
{
    using namespace std::chrono;
    if (m_expiries.empty())
        return m_timer.stop();
    // Timers stand still while the computer sleeps, so look at the clock every minute.
    const milliseconds left =
        std::ranges::min(m_expiries) - floor<milliseconds>(system_clock::now());
    m_timer.start(std::clamp<milliseconds>(left, 0ms, 1min));
}

} // namespace countersign
