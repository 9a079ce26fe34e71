#pragma once

#include "mcp/settings/rights.h"

namespace countersign {

struct Review {
    // What may be served.
    Settings allowed;
    // The record from now on: what was lowered has left it, so raising that again needs confirming.
    Rights confirmed;
    // One sentence for each right that `allowed` leaves out. None holds a secret.
    std::vector<std::string> raised;
};

// Holds what the file asks for against what the person has confirmed.
[[nodiscard]] Review review(const Rights &wanted, const Rights &confirmed);

} // namespace countersign
