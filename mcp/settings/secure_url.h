#pragma once

#include <string_view>

namespace countersign {

// HTTPS, or HTTP that never leaves this computer; with no user, and fit to quote in a header.
[[nodiscard]] bool isSecureUrl(std::string_view url);
// Such a URL, up to its path.
[[nodiscard]] std::string_view originOf(std::string_view url);

} // namespace countersign
