#pragma once

#include <string_view>

// The standalone server's log: one JSON object a line, on standard error. Safe from any thread.
namespace countersign {

enum class LogLevel { Info, Warning, Error };

void logEvent(LogLevel level, std::string_view event, std::string_view message,
              std::string_view extension = {});
// Makes Qt's own messages, and ours that go through it, part of the log.
void logQtMessages();

} // namespace countersign
