#pragma once

#include "mcp/access/call_context.h"

namespace countersign::ui {

// The window's own work on a database. Starting another, or destroying this, cancels it.
class WindowCall {
public:
    WindowCall() = default;
    WindowCall(const WindowCall &) = delete;
    WindowCall &operator=(const WindowCall &) = delete;
    ~WindowCall() { cancel(); }

    // As a caller who may read every connection, and write to none.
    [[nodiscard]] CallContext start(std::string operation);
    void cancel();

private:
    std::stop_source m_stop{std::nostopstate};
};

} // namespace countersign::ui
