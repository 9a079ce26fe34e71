#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace countersign::testing {

// Swaps, adds or drops whole words, quoted texts and brackets, which it takes from `donors`. More
// of the results still parse than if bytes were changed.
[[nodiscard]] std::string mutated(std::string text, std::span<const std::string> donors,
                                  std::uint32_t seed);

} // namespace countersign::testing
