#include "mcp/settings/object_reader.h"

#include "mcp/base/text.h"

#include <QDateTime>
#include <QRegularExpression>
#include <nlohmann/json.hpp>

namespace countersign {
namespace {

// A DSN or a token may have been typed where a key belongs.
std::string quotableKey(const std::string &key)
{
    const bool isWord = key.size() <= 32 && key.find_first_of(":=@") == std::string::npos;
    return isWord ? key : "<a long or unusual key>";
}

} // namespace

ObjectReader::ObjectReader(const Json &object, std::string path, std::string &problem)
    : m_object(object), m_path(std::move(path)), m_problem(problem)
{
}

Result<> ObjectReader::read(const Json &object, const Read &readMembers)
{
    if (!object.is_object())
        return fail(Error::Code::Invalid, "it must hold one object, in braces");
    std::string problem;
    ObjectReader(object, "", problem).readAll(readMembers);
    if (!problem.empty())
        return fail(Error::Code::Invalid, "{}", problem);
    return {};
}

void ObjectReader::readAll(const Read &readMembers)
{
    const bool wasSound = m_problem.empty();
    readMembers(*this);
    for (const auto &item : m_object.items()) {
        if (!wasSound || contains(m_knownKeys, item.key()))
            continue;
        // This outranks what it causes, such as a missing key.
        const std::vector<std::string> near = nearestMatches(item.key(), m_knownKeys);
        m_problem = fmt::format("{}{} is not a setting{}", m_path, quotableKey(item.key()),
                                near.empty() ? "" : fmt::format(" (is {} meant?)", near.front()));
        return;
    }
}

const Json &ObjectReader::value(const char *key)
{
    if (!contains(m_knownKeys, key))
        m_knownKeys.emplace_back(key);
    return member(m_object, key);
}

bool ObjectReader::has(const char *key)
{
    return !value(key).is_null();
}

bool ObjectReader::hasObject(const char *key)
{
    if (has(key) && !value(key).is_object())
        reject(key, "must be an object, in braces");
    return value(key).is_object();
}

void ObjectReader::require(const char *key)
{
    if (!has(key))
        reject(key, "is missing");
}

void ObjectReader::reject(const char *key, std::string_view why)
{
    if (m_problem.empty())
        m_problem = fmt::format("{}{} {}", m_path, key, why);
}

void ObjectReader::text(const char *key, std::string &target)
{
    if (!has(key))
        return;
    target = trimmed(stringMember(m_object, key));
    if (target.empty())
        reject(key, "must be text in quotes, and not empty");
}

void ObjectReader::integer(const char *key, int &target, int least, int most)
{
    if (!has(key))
        return;
    const Json &number = value(key);
    if (number.is_number() && number >= least && number <= most && number == number.get<int>())
        target = number.get<int>();
    else
        reject(key,
               fmt::format("must be a whole number from {} to {}, without quotes", least, most));
}

void ObjectReader::boolean(const char *key, bool &target)
{
    if (value(key).is_boolean())
        target = value(key).get<bool>();
    else if (has(key))
        reject(key, "must be true or false, without quotes");
}

void ObjectReader::instant(const char *key, std::optional<std::chrono::sys_seconds> &target)
{
    if (!has(key))
        return;
    // A time without a zone would mean another moment on each machine.
    static const QRegularExpression form(R"(\A2\d{3}-\d\d-\d\d(T[\d:.]+(Z|[+-]\d\d:\d\d))?\z)");
    const QString text = QString::fromStdString(uppered(trimmed(stringMember(m_object, key))));
    const QDateTime parsed =
        QDateTime::fromString(text.contains('T') ? text : text + "T00:00:00Z", Qt::ISODate);
    if (form.match(text).hasMatch() && parsed.isValid())
        target.emplace(std::chrono::seconds(parsed.toSecsSinceEpoch()));
    else
        reject(key,
               R"(must be a date or a time with its zone: "2030-01-31", "2030-01-31T18:00:00Z")");
}

void ObjectReader::textList(const char *key, std::vector<std::string> &target)
{
    if (!has(key))
        return;
    const Json &list = value(key);
    if (!list.is_array() || !std::ranges::all_of(list, &Json::is_string)) {
        reject(key, R"(must be a list of texts, such as ["a", "b"])");
        return;
    }
    target.clear();
    for (const Json &item : list)
        target.emplace_back(trimmed(item.get_ref<const std::string &>()));
}

void ObjectReader::objectText(const char *key, std::string &target)
{
    if (hasObject(key))
        target = toJsonText(value(key));
}

void ObjectReader::object(const char *key, const Read &readMembers)
{
    if (hasObject(key))
        ObjectReader(value(key), fmt::format("{}{}.", m_path, key), m_problem).readAll(readMembers);
}

void ObjectReader::eachObject(const char *key, const Read &readItem)
{
    if (!has(key))
        return;
    const Json &list = value(key);
    if (!list.is_array() || !std::ranges::all_of(list, &Json::is_object)) {
        reject(key, "must be a list of objects: [{…}, {…}]");
        return;
    }
    for (size_t i = 0; i < list.size(); ++i)
        ObjectReader(list[i], fmt::format("{}{}[{}].", m_path, key, i), m_problem)
            .readAll(readItem);
}

std::optional<size_t> ObjectReader::choiceIndex(const char *key,
                                                const std::vector<std::string> &names)
{
    if (!has(key))
        return std::nullopt;
    const auto found = std::ranges::find(names, lowered(trimmed(stringMember(m_object, key))));
    if (found != names.end())
        return found - names.begin();
    reject(key, "must be one of: " + joined(names));
    return std::nullopt;
}

} // namespace countersign
