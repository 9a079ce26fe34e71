#pragma once

#include "mcp/settings/home.h"

namespace countersign::ui {

// Whether the desktop starts this program, hidden and on this home, when the user logs in.
[[nodiscard]] bool startsAtLogin(const Home &home);
// There is one entry for a user, so turning it on takes it over from any other home.
[[nodiscard]] Result<> setStartsAtLogin(const Home &home, bool isOn);

} // namespace countersign::ui
