#pragma once

#include "mcp/base/result.h"

#include <vector>

// Puts our entry into the text of another program's configuration, and leaves every other byte as
// it is. An error is a clause about "it", and quotes nothing of the text.
namespace countersign::ui {

inline constexpr std::string_view entryName = "countersign";
inline constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF"; // The text comes without it.

// Its members, each on one line, in the syntax of the file.
using ServerEntry = std::vector<std::string>;

struct ConfigEdit {
    std::string text;    // All of it, afterwards.
    std::string removed; // Our entry as it was; empty if there was none.
    std::string added;
};

enum class JsonComments { Refused, Allowed }; // Trailing commas go with them.

[[nodiscard]] Result<ConfigEdit> editJson(std::string_view text, std::string_view listKey,
                                          const ServerEntry &entry, JsonComments comments);
[[nodiscard]] Result<ConfigEdit> editToml(std::string_view text, std::string_view listKey,
                                          const ServerEntry &entry);

[[nodiscard]] inline std::string_view lineEndOf(std::string_view text)
{
    return text.find("\r\n") == std::string_view::npos ? "\n" : "\r\n";
}

} // namespace countersign::ui
