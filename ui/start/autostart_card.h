#pragma once

#include "mcp/settings/home.h"

class QWidget;

namespace countersign::ui {

// The switch for starting at login.
[[nodiscard]] QWidget *makeAutostartCard(const Home &home);

} // namespace countersign::ui
