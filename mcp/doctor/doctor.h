#pragma once

#include "mcp/settings/home.h"
#include "mcp/settings/rights.h"

#include <iosfwd>

namespace countersign {

// `countersign-mcp doctor`: prints each finding, and returns 1 if any is a failure, else 0. It
// changes nothing and never prompts. Call it on the main thread of a QCoreApplication.
[[nodiscard]] int runDoctor(const Home &home, const CodeDigest &codeDigest, std::ostream &out);

} // namespace countersign
