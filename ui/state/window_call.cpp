#include "ui/state/window_call.h"

#include "mcp/access/window_client.h"
#include "mcp/settings/settings.h"

#include <QThreadPool>

namespace countersign::ui {

CallContext WindowCall::start(std::string operation)
{
    static const auto person = std::make_shared<const Caller>(
        Caller{.name = windowClientName, .scopes = {std::string(scope::read)}});
    cancel();
    m_stop = {};
    return {.caller = person,
            .transport = "window",
            .operation = std::move(operation),
            .cancellation = m_stop.get_token()};
}

void WindowCall::cancel()
{
    // Elsewhere, since stopping a statement may mean talking to its server.
    if (m_stop.stop_possible())
        QThreadPool::globalInstance()->start(
            [stop = std::exchange(m_stop, std::stop_source(std::nostopstate))] {
                stop.request_stop();
            });
}

} // namespace countersign::ui
