#pragma once

#include <string>
#include <string_view>

namespace countersign {

// Unguessable; two hex digits for each byte.
[[nodiscard]] std::string randomHex(size_t bytes);
[[nodiscard]] std::string sha256Hex(std::string_view data);
[[nodiscard]] bool equalsInConstantTime(std::string_view a, std::string_view b);

} // namespace countersign
