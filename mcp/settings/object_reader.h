#pragma once

#include "mcp/base/json.h"

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

namespace countersign {

// Reads one object of a file that people edit. It keeps the first problem, with its key's path, and
// counts a key that nobody asked for as one: a misspelt setting must not be silently ignored.
class ObjectReader {
public:
    using Read = std::function<void(ObjectReader &)>;

    [[nodiscard]] static Result<> read(const Json &object, const Read &readMembers);

    [[nodiscard]] bool has(const char *key);
    void require(const char *key);
    void reject(const char *key, std::string_view why);

    // Each leaves `target` as it is if the key is missing or null.
    void text(const char *key, std::string &target);
    void integer(const char *key, int &target, int least, int most);
    void boolean(const char *key, bool &target);
    void instant(const char *key, std::optional<std::chrono::sys_seconds> &target);
    void textList(const char *key, std::vector<std::string> &target);
    void objectText(const char *key, std::string &target);
    void object(const char *key, const Read &readMembers);
    void eachObject(const char *key, const Read &readItem);

    template <typename Enum>
    void choice(const char *key, Enum &target, std::initializer_list<Enum> values)
    {
        std::vector<std::string> names;
        for (const Enum value : values)
            names.emplace_back(toString(value));
        if (const std::optional<size_t> index = choiceIndex(key, names))
            target = values.begin()[*index];
    }

private:
    ObjectReader(const Json &object, std::string path, std::string &problem);
    void readAll(const Read &readMembers);
    [[nodiscard]] const Json &value(const char *key);
    [[nodiscard]] bool hasObject(const char *key);
    [[nodiscard]] std::optional<size_t> choiceIndex(const char *key,
                                                    const std::vector<std::string> &names);

    const Json &m_object;
    std::string m_path;
    std::string &m_problem;
    std::vector<std::string> m_knownKeys;
};

} // namespace countersign
