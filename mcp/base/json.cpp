#include "mcp/base/json.h"

#include "mcp/base/json_escape.h"
#include "mcp/base/text.h"

#include <QString>
#include <nlohmann/json.hpp>

namespace countersign {
namespace {

std::string significantDigits(std::string_view number)
{
    std::string digits;
    for (const char c : number.substr(0, number.find_first_of("eE"))) {
        if (isDigit(c) && (c != '0' || !digits.empty()))
            digits += c;
    }
    digits.erase(digits.find_last_not_of('0') + 1);
    return digits;
}

class StrictTreeBuilder final : public nlohmann::json_sax<Json> {
public:
    bool null() override { return add(nullptr); }
    bool boolean(bool value) override { return add(value); }
    bool number_integer(number_integer_t value) override { return add(value); }
    bool number_unsigned(number_unsigned_t value) override { return add(value); }
    // A copy, since the lexer would have to grow a new buffer for the next token.
    bool string(string_t &value) override { return add(value); }
    bool binary(binary_t &) override { return false; }
    bool start_object(size_t) override { return open(Json::object()); }
    bool start_array(size_t) override { return open(Json::array()); }
    bool end_object() override { return close(); }
    bool end_array() override { return close(); }

    bool number_float(number_float_t value, const string_t &written) override
    {
        const bool isExact =
            significantDigits(written) == significantDigits(fmt::format("{}", value));
        return isExact ? add(value) : add(written);
    }

    bool key(string_t &name) override
    {
        const auto [position, isNew] = m_open.back()->get_ref<Json::object_t &>().try_emplace(name);
        m_member = &position->second;
        return isNew || stop(fmt::format("the key \"{}\" appears twice", abbreviated(name)));
    }

    bool parse_error(size_t, const std::string &token, const Json::exception &error) override
    {
        // The library quotes what it last read, which may be part of a secret.
        const std::string message = replaced(error.what(), "; last read: '" + token + "'", "");
        return stop(message.substr(message.find("] ") + 2));
    }

    Result<Json> take()
    {
        if (!m_problem.empty())
            return fail(Error::Code::Invalid, "{}", m_problem);
        return Result<Json>(tl::in_place, std::move(m_root));
    }

private:
    Json *place(Json value)
    {
        const bool isInArray = !m_open.empty() && m_open.back()->is_array();
        return isInArray ? &m_open.back()->emplace_back(std::move(value))
                         : &(*m_member = std::move(value));
    }

    bool add(Json value) { return place(std::move(value)) != nullptr; }

    bool open(Json container)
    {
        m_open.push_back(place(std::move(container)));
        return m_open.size() <= maxJsonDepth
               || stop(fmt::format("it is nested more than {} levels deep", maxJsonDepth));
    }

    bool close()
    {
        m_open.pop_back();
        return true;
    }

    bool stop(std::string problem)
    {
        m_problem = std::move(problem);
        return false;
    }

    Json m_root;
    Json *m_member = &m_root;
    std::vector<Json *> m_open;
    std::string m_problem;
};

// Several times faster than dump(), which is on the path of every call to an extension.
void appendJson(std::string &out, const Json &value)
{
    if (value.is_string()) {
        appendJsonString(out, value.get_ref<const std::string &>());
    } else if (value.is_structured()) {
        out += value.is_object() ? '{' : '[';
        for (auto item = value.begin(); item != value.end(); ++item) {
            if (item != value.begin())
                out += ',';
            if (value.is_object()) {
                appendJsonString(out, item.key());
                out += ':';
            }
            appendJson(out, *item);
        }
        out += value.is_object() ? '}' : ']';
    } else if (value.is_number_unsigned()) {
        out += std::to_string(value.get<std::uint64_t>());
    } else if (value.is_number_integer()) {
        out += std::to_string(value.get<std::int64_t>());
    } else if (value.is_boolean() || value.is_null()) {
        out += value.is_null() ? "null" : value.get<bool>() ? "true" : "false";
    } else {
        out += value.dump();
    }
}

} // namespace

Result<Json> parseJson(std::string_view text)
{
    // The library would take it for the end of the text and ignore the rest.
    if (text.find('\0') != std::string_view::npos)
        return fail(Error::Code::Invalid, "it holds a NUL byte");
    StrictTreeBuilder builder;
    Json::sax_parse(text, &builder);
    return builder.take();
}

std::string toJsonText(const Json &value)
{
    std::string out;
    appendJson(out, value);
    return out;
}

const Json &member(const Json &object, std::string_view key)
{
    static const Json missing;
    const auto position = object.find(key);
    return position == object.end() ? missing : *position;
}

std::string_view stringMember(const Json &object, std::string_view key)
{
    const auto *text = member(object, key).get_ptr<const std::string *>();
    return text ? std::string_view(*text) : std::string_view();
}

void appendJsonString(std::string &out, std::string_view text)
{
    const size_t start = out.size();
    constexpr size_t pieceBytes = 2048;
    std::array<char, json_escape::roomFor(pieceBytes)> piece;
    bool isAscii = true;
    out += '"';
    for (size_t at = 0; at < text.size(); at += pieceBytes) {
        const char *end = json_escape::write(piece.data(), text.substr(at, pieceBytes), isAscii);
        out.append(piece.data(), end - piece.data());
    }
    out += '"';
    if (!isAscii && !isValidUtf8(text)) {
        out.resize(start);
        appendJsonString(out, QString::fromUtf8(QByteArrayView(text)).toStdString());
    }
}

std::string jsonString(std::string_view text)
{
    std::string out;
    appendJsonString(out, text);
    return out;
}

JsonObjectText::JsonObjectText()
{
    m_text.reserve(256);
    m_text += '{';
}

JsonObjectText &JsonObjectText::raw(std::string_view key, std::string_view json)
{
    startMember(key);
    m_text += json;
    return *this;
}

JsonObjectText &JsonObjectText::string(std::string_view key, std::string_view text)
{
    startMember(key);
    appendJsonString(m_text, text);
    return *this;
}

JsonObjectText &JsonObjectText::stringIfAny(std::string_view key, std::string_view text)
{
    return text.empty() ? *this : string(key, text);
}

JsonObjectText &JsonObjectText::number(std::string_view key, long long value)
{
    return raw(key, std::to_string(value));
}

JsonObjectText &JsonObjectText::boolean(std::string_view key, bool value)
{
    return raw(key, value ? "true" : "false");
}

JsonObjectText &JsonObjectText::merge(std::string_view objectJson)
{
    if (objectJson.size() > 2)
        m_text.append(m_text.size() > 1 ? "," : "").append(objectJson, 1, objectJson.size() - 2);
    return *this;
}

std::string JsonObjectText::finish()
{
    m_text += '}';
    return std::move(m_text);
}

void JsonObjectText::startMember(std::string_view key)
{
    if (m_text.size() > 1)
        m_text += ',';
    appendJsonString(m_text, key);
    m_text += ':';
}

} // namespace countersign
