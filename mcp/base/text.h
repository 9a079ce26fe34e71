#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace countersign {

[[nodiscard]] constexpr char lowerAscii(char c)
{
    return c >= 'A' && c <= 'Z' ? char(c - 'A' + 'a') : c;
}

[[nodiscard]] constexpr bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

// Letter case here is ASCII's, as in SQL keywords and HTTP.
[[nodiscard]] std::string lowered(std::string_view text);
[[nodiscard]] std::string uppered(std::string_view text);
[[nodiscard]] bool equalsIgnoringCase(std::string_view a, std::string_view b);
[[nodiscard]] bool startsWithIgnoringCase(std::string_view text, std::string_view prefix);

[[nodiscard]] std::string_view trimmed(std::string_view text);
[[nodiscard]] std::string replaced(std::string_view text, std::string_view from,
                                   std::string_view to);
[[nodiscard]] std::string joined(std::span<const std::string> parts,
                                 std::string_view separator = ", ");
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);
[[nodiscard]] std::optional<long long> toInteger(std::string_view text);
[[nodiscard]] std::string toHex(std::string_view bytes);
[[nodiscard]] std::string percentEncoded(std::string_view text, const char *kept = "");
[[nodiscard]] std::string percentDecoded(std::string_view text);
[[nodiscard]] bool isValidUtf8(std::string_view text);

// The longest start of `text` within `maxBytes` that does not split a character.
[[nodiscard]] std::string_view utf8Prefix(std::string_view text, size_t maxBytes);

// Short enough to quote in a message.
[[nodiscard]] std::string abbreviated(std::string_view text);

// Up to three of `candidates` that `name` may be a misspelling of, best first.
[[nodiscard]] std::vector<std::string> nearestMatches(std::string_view name,
                                                      std::span<const std::string> candidates);

template <typename Range, typename Value>
[[nodiscard]] bool contains(const Range &range, const Value &value)
{
    return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

} // namespace countersign
