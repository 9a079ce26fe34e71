#include "extensions/host/result_tree.h"

#include "mcp/base/text.h"

#include <nlohmann/json.hpp>

namespace countersign {
namespace {

std::string_view take(std::string_view &rest, size_t size)
{
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(taken.size());
    return taken;
}

std::string takeString(std::string_view &rest)
{
    bool hasEscape = false;
    size_t end = 1;
    for (; rest[end] != '"'; end += rest[end] == '\\' ? 2 : 1)
        hasEscape |= rest[end] == '\\';
    const std::string_view quoted = take(rest, end + 1);
    return hasEscape ? Json::parse(quoted).get<std::string>()
                     : std::string(quoted.substr(1, end - 1));
}

Json takeLiteral(std::string_view &rest)
{
    const std::string_view literal = take(rest, rest.find_first_of(",]}"));
    if (literal == "null")
        return nullptr;
    if (literal == "true" || literal == "false")
        return literal == "true";
    // As an integer, the float -0 would lose its sign.
    const std::optional<long long> integer = toInteger(literal);
    return literal == "-0" ? Json(-0.0) : integer ? Json(*integer) : Json::parse(literal);
}

Json takeValue(std::string_view &rest)
{
    if (rest.front() == '"')
        return takeString(rest);
    if (rest.front() != '[')
        return takeLiteral(rest);
    Json::array_t items;
    items.reserve(8);
    while (take(rest, 1) != "]") {
        if (rest.front() != ']')
            items.push_back(takeValue(rest));
    }
    return items;
}

} // namespace

Json resultTree(std::string_view text)
{
    Json::object_t members;
    while (take(text, 1) != "}") {
        std::string key = takeString(text);
        take(text, 1);
        members.emplace(std::move(key), takeValue(text));
    }
    return members;
}

} // namespace countersign
