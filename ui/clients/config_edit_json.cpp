#include "mcp/base/json.h"
#include "mcp/base/text.h"
#include "ui/clients/config_edit.h"

#include <nlohmann/json.hpp>

namespace countersign::ui {
namespace {

constexpr std::string_view jsonSpace = " \t\r\n";
constexpr size_t nowhere = std::string_view::npos;

// From its opening quote to just past its closing one.
size_t endOfString(std::string_view text, size_t at)
{
    for (++at; at < text.size() && text[at] != '"'; ++at)
        at += text[at] == '\\' ? 1 : 0;
    return std::min(at + 1, text.size());
}

// `at` itself if no comment starts there, or one that is never closed.
size_t endOfComment(std::string_view text, size_t at)
{
    if (text.substr(at, 2) == "//")
        return std::min(text.find_first_of("\r\n", at), text.size());
    const size_t close = text.substr(at, 2) == "/*" ? text.find("*/", at + 2) : nowhere;
    return close == nowhere ? at : close + 2;
}

// With spaces for comments and trailing commas, so that every position stays the same.
std::string withoutComments(std::string_view text)
{
    std::string plain(text);
    size_t comma = nowhere;
    char previous = ',';
    for (size_t at = 0; at < text.size();) {
        if (const size_t end = endOfComment(text, at); end > at) {
            for (; at < end; ++at)
                plain[at] = text[at] == '\n' ? '\n' : ' ';
            continue;
        }
        const char c = text[at];
        if ((c == '}' || c == ']') && comma != nowhere)
            plain[comma] = ' ';
        if (!contains(jsonSpace, c)) {
            comma = c == ',' && previous != '{' && previous != '[' ? at : nowhere;
            previous = c;
        }
        at = c == '"' ? endOfString(text, at) : at + 1;
    }
    return plain;
}

// JavaScript saves half of a surrogate pair where it has cut a text, and our parser refuses that.
std::string withoutSurrogates(std::string_view text)
{
    return replaced(replaced(text, "\\ud", "\\u0"), "\\uD", "\\u0");
}

Result<> checkJsonSyntax(std::string_view plain)
{
    // Our parser would stop at a zero byte, and take a second byte order mark.
    if (contains(plain, '\0') || plain.starts_with(byteOrderMark))
        return fail(Error::Code::Invalid, "it is not text");
    try {
        std::ignore = Json::parse(plain, [](int, Json::parse_event_t, Json &) { return false; });
        return {};
    } catch (const Json::parse_error &error) {
        return fail(Error::Code::Invalid, "it is not valid JSON at line {}",
                    1 + std::ranges::count(plain.substr(0, error.byte - 1), '\n'));
    } catch (const Json::exception &) {
        return fail(Error::Code::Invalid, "it holds a number that is out of range");
    }
}

struct JsonMemberSpan {
    size_t key;
    size_t value;
    size_t end;
};

// Finds its way in `plain`, which is valid JSON, and makes its changes at the same places in
// `text`.
class JsonEditor {
public:
    JsonEditor(std::string_view text, std::string_view plain)
        : m_text(text), m_plain(plain), m_lineEnd(lineEndOf(text))
    {
    }

    Result<ConfigEdit> put(std::string_view listKey, const ServerEntry &entry)
    {
        const size_t root = skipSpace(0);
        if (m_plain[root] != '{')
            return fail(Error::Code::Invalid, "it does not hold one object, in braces");
        if (const std::string_view first = indentAt(skipSpace(root + 1));
            !first.empty() && !membersOf(root).empty())
            m_step = first;
        const std::string added = object(entryName, joined(entry, ",\n"));

        const std::optional<JsonMemberSpan> list = find(root, listKey);
        if (!list)
            return ConfigEdit{withMember(root, object(listKey, added)), {}, added};
        if (m_plain[list->value] != '{')
            return fail(Error::Code::Invalid, "its \"{}\" is not an object, in braces", listKey);
        const std::optional<JsonMemberSpan> old = find(list->value, entryName);
        if (!old)
            return ConfigEdit{withMember(list->value, added), {}, added};
        const std::string newLine = newLineAt(old->key);
        return ConfigEdit{std::string(m_text).replace(old->key, old->end - old->key,
                                                      replaced(added, "\n", newLine)),
                          replaced(m_text.substr(old->key, old->end - old->key), newLine, "\n"),
                          added};
    }

private:
    [[nodiscard]] size_t skipSpace(size_t at) const
    {
        return m_plain.find_first_not_of(jsonSpace, at);
    }

    [[nodiscard]] size_t endOfValue(size_t at) const
    {
        if (!contains(std::string_view("\"{["), m_plain[at]))
            return m_plain.find_first_of(",} \t\r\n", at);
        int depth = 0;
        do {
            const char c = m_plain[at];
            depth += int(c == '{' || c == '[') - int(c == '}' || c == ']');
            at = c == '"' ? endOfString(m_plain, at) : at + 1;
        } while (depth > 0);
        return at;
    }

    [[nodiscard]] std::vector<JsonMemberSpan> membersOf(size_t object) const
    {
        std::vector<JsonMemberSpan> members;
        for (size_t at = skipSpace(object + 1); m_plain[at] == '"';) {
            const size_t value = skipSpace(skipSpace(endOfString(m_plain, at)) + 1);
            members.push_back({at, value, endOfValue(value)});
            at = m_plain.find_first_of("\"}", members.back().end);
        }
        return members;
    }

    // Of a key that is there twice, the clients take the last.
    [[nodiscard]] std::optional<JsonMemberSpan> find(size_t object, std::string_view key) const
    {
        std::optional<JsonMemberSpan> found;
        for (const JsonMemberSpan &each : membersOf(object)) {
            const std::string_view quoted =
                m_plain.substr(each.key, endOfString(m_plain, each.key) - each.key);
            if (Json::parse(quoted).get_ref<const std::string &>() == key)
                found = each;
        }
        return found;
    }

    [[nodiscard]] std::string_view indentAt(size_t at) const
    {
        const size_t start = m_text.rfind('\n', at) + 1;
        return m_text.substr(start, m_text.find_first_not_of(" \t", start) - start);
    }

    [[nodiscard]] std::string newLineAt(size_t at) const
    {
        return fmt::format("{}{}", m_lineEnd, indentAt(at));
    }

    [[nodiscard]] std::string object(std::string_view key, std::string_view members) const
    {
        return fmt::format("\"{}\": {{\n{}{}\n}}", key, m_step,
                           replaced(members, "\n", "\n" + m_step));
    }

    // As the object's last, after any comment there.
    [[nodiscard]] std::string withMember(size_t object, std::string_view added) const
    {
        const std::vector<JsonMemberSpan> members = membersOf(object);
        const size_t close = endOfValue(object) - 1;
        const size_t at = m_text.find_last_not_of(jsonSpace, close - 1) + 1;
        const std::string outer = newLineAt(object);
        const bool closesOnItsOwnLine = contains(m_text.substr(at, close - at), '\n');
        std::string text(m_text);
        text.insert(at, replaced(fmt::format("\n{}", added), "\n", outer + m_step)
                            + (closesOnItsOwnLine ? "" : outer));
        if (!members.empty() && !hasCommaBetween(members.back().end, close))
            text.insert(members.back().end, ",");
        return text;
    }

    [[nodiscard]] bool hasCommaBetween(size_t at, size_t end) const
    {
        while (at < end && m_text[at] != ',')
            at = std::max(endOfComment(m_text, at), at + 1);
        return at < end;
    }

    std::string_view m_text;
    std::string_view m_plain;
    std::string_view m_lineEnd;
    std::string m_step = "  ";
};

} // namespace

Result<ConfigEdit> editJson(std::string_view text, std::string_view listKey,
                            const ServerEntry &entry, JsonComments comments)
{
    const std::string plain = withoutSurrogates(
        comments == JsonComments::Allowed ? withoutComments(text) : std::string(text));
    if (plain.find_first_not_of(jsonSpace) == nowhere) {
        const bool endsInAComment = !text.empty() && !text.ends_with('\n');
        return editJson(fmt::format("{0}{1}{{}}{2}", text, endsInAComment ? lineEndOf(text) : "",
                                    lineEndOf(text)),
                        listKey, entry, comments);
    }
    RETURN_IF_FAILED(checkJsonSyntax(plain));
    return JsonEditor(text, plain).put(listKey, entry);
}

} // namespace countersign::ui
