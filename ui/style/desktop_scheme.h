#pragma once

#include <functional>

namespace countersign::ui {

// Reports the desktop's choice of light or dark, and each change of it, if the desktop has one.
void followDesktopScheme(std::function<void(bool isDark)> onChoice);

} // namespace countersign::ui
