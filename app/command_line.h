#pragma once

#include "mcp/settings/home.h"

class QCommandLineParser;

namespace countersign {

// Adds the options that both programs have, parses, and opens the home that they name.
[[nodiscard]] Result<Home> processCommandLine(QCommandLineParser &parser);

// From COUNTERSIGN_TOKEN; empty if that is not set.
[[nodiscard]] std::string givenToken();

// Prints the message to standard error, and returns the exit code of a failure.
int reportFailure(const Error &error);

} // namespace countersign
