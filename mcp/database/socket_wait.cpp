#include "mcp/database/socket_wait.h"

#include <QScopeGuard>

#include <algorithm>
#include <cstring>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace countersign {
namespace {

// Most replies come sooner than this, and so never pay for a descriptor to be woken by.
constexpr int quickReplyMilliseconds = 5;

int millisecondsLeft(const Limits &limits)
{
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(limits.deadline() - Limits::Clock::now());
    return int(std::clamp<long long>(left.count(), 0, std::numeric_limits<int>::max()));
}

Result<> waitWakefully(pollfd &socket, const Limits &limits)
{
    const int wakeUp = eventfd(0, EFD_CLOEXEC);
    if (wakeUp < 0)
        return fail(Error::Code::Unavailable, "Cannot wait for the database: {}.", strerror(errno));
    const auto closeWakeUp = qScopeGuard([wakeUp] { close(wakeUp); });
    const std::stop_callback onCancel(limits.cancellation, [wakeUp] { eventfd_write(wakeUp, 1); });

    pollfd both[] = {socket, {wakeUp, POLLIN, 0}};
    while (both[0].revents == 0) {
        if (limits.mustStop())
            return limits.stopReason();
        poll(both, 2, millisecondsLeft(limits));
    }
    socket = both[0];
    return {};
}

} // namespace

Result<SocketEvents> waitForSocket(int socket, SocketEvents wanted, const Limits &limits)
{
    if (limits.mustStop())
        return limits.stopReason();
    pollfd entry{socket, short((wanted.read ? POLLIN : 0) | (wanted.write ? POLLOUT : 0)), 0};
    if (poll(&entry, 1, quickReplyMilliseconds) <= 0)
        RETURN_IF_FAILED(waitWakefully(entry, limits));
    if ((entry.revents & (POLLERR | POLLHUP | POLLNVAL)) != 0)
        return wanted;
    return SocketEvents{(entry.revents & POLLIN) != 0, (entry.revents & POLLOUT) != 0};
}

bool isReadable(int socket)
{
    pollfd entry{socket, POLLIN, 0};
    return poll(&entry, 1, 0) > 0;
}

} // namespace countersign
