#pragma once

namespace countersign::testing {

// Serves what the official conformance suite asks for, on the real dispatcher and HTTP transport.
// Prints its URL, and ends with its standard input.
int runConformanceServer();

} // namespace countersign::testing
