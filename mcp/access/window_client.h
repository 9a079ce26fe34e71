#pragma once

namespace countersign {

// Who the log says has called, for the window's own work. No client can have this name.
inline constexpr const char *windowClientName = "(window)";

} // namespace countersign
