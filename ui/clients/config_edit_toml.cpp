#include "mcp/base/text.h"
#include "ui/clients/config_edit.h"

// Codex reads TOML 1.1, where an inline table may take several lines.
#define TOML_ENABLE_UNRELEASED_FEATURES 1
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <set>

namespace countersign::ui {
namespace {

Result<toml::table> parseToml(std::string_view text)
{
    try {
        return toml::parse(text);
    } catch (const toml::parse_error &error) {
        return fail(Error::Code::Invalid, "it is not valid TOML at line {}",
                    error.source().begin.line);
    }
}

// Counted from 1. Lines that hold only a comment are not among them.
void collectLines(const toml::node &node, std::set<size_t> &lines)
{
    const toml::table *table = node.as_table();
    const bool isSpread = table && !table->is_inline();
    const toml::source_region &region = node.source();
    for (size_t line = region.begin.line; line <= (isSpread ? region.begin : region.end).line;
         ++line)
        lines.insert(line);
    if (!isSpread)
        return;
    for (const auto &[key, child] : *table)
        collectLines(child, lines);
}

// Returns our entry, which is empty if there is none.
toml::table takeEntry(toml::table &document, std::string_view listKey)
{
    toml::table *list = document[listKey].as_table();
    if (!list)
        return {};
    const toml::table *found = (*list)[entryName].as_table();
    toml::table entry = found ? *found : toml::table();
    list->erase(entryName);
    if (list->empty())
        document.erase(listKey);
    return entry;
}

// Where the old entry's table was, else at the end.
ConfigEdit withLinesReplaced(std::string_view text, const std::set<size_t> &old,
                             const std::string &added)
{
    const std::string_view lineEnd = lineEndOf(text);
    const std::string table = replaced(added + "\n", "\n", lineEnd);
    ConfigEdit edit{.added = added};
    std::vector<std::string> removed;
    bool isPlaced = false;
    size_t number = 0;
    for (size_t start = 0; start < text.size();) {
        const std::string_view line =
            text.substr(start, std::min(text.find('\n', start), text.size()) + 1 - start);
        start += line.size();
        if (!old.contains(++number)) {
            edit.text += line;
            continue;
        }
        if (removed.empty() && trimmed(line).starts_with('[')) {
            edit.text += table;
            isPlaced = true;
        }
        removed.emplace_back(trimmed(line));
    }
    if (!isPlaced) {
        for (const char *end : {"\n", "\n\n"}) {
            if (!edit.text.empty() && !edit.text.ends_with(replaced(end, "\n", lineEnd)))
                edit.text += lineEnd;
        }
        edit.text += table;
    }
    edit.removed = joined(removed, "\n");
    return edit;
}

} // namespace

Result<ConfigEdit> editToml(std::string_view text, std::string_view listKey,
                            const ServerEntry &entry)
{
    Result<toml::table> before = parseToml(text);
    RETURN_IF_FAILED(before);
    std::set<size_t> oldLines;
    if (const toml::node *old = (*before)[listKey][entryName].node())
        collectLines(*old, oldLines);
    const std::string members = joined(entry, "\n");
    ConfigEdit edit =
        withLinesReplaced(text, oldLines, fmt::format("[{}.{}]\n{}", listKey, entryName, members));

    // TOML has many ways to spell one thing, so read back what the lines now mean.
    Result<toml::table> after = parseToml(edit.text);
    takeEntry(*before, listKey);
    if (!after || takeEntry(*after, listKey) != parseToml(members).value_or(toml::table())
        || *after != *before)
        return fail(Error::Code::Refused,
                    "its {} are written in a form that cannot be added to safely", listKey);
    return edit;
}

} // namespace countersign::ui
