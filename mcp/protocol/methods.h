#pragma once

#include "mcp/protocol/call.h"

namespace countersign {

// What the server does for each request that needs only the call and its registry.
struct Method {
    enum class Era { Legacy, Modern, Both };

    std::string_view name;
    Era era;
    void (*handle)(Call &);
    // Runs a tool's, resource's or prompt's own code: it may block, and is audited.
    bool runsHandler = false;
};

// Null for a method that does not exist in that era.
[[nodiscard]] const Method *findMethod(std::string_view name, bool isModern);

} // namespace countersign
