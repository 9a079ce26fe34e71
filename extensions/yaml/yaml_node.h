#pragma once

#include "mcp/base/json.h"

#include <QString>

#include <functional>
#include <optional>
#include <vector>

namespace countersign {

// A YAML value that knows its line. Every failure is thrown, and names that line.
class YamlNode {
public:
    // The value for ${NAME}. Throws if it may not be used; nothing if it is not set.
    using Variables = std::function<std::optional<std::string>(const std::string &name)>;

    // Variables are filled in when a value is read, so that they cannot change the file's
    // structure.
    [[nodiscard]] static std::vector<YamlNode> parseDocuments(const QString &text,
                                                              const Variables &variables);

    [[nodiscard]] bool isNull() const { return m_shape == Shape::Null; }
    [[nodiscard]] int line() const { return m_line; } // From 1; a member's is its key's.
    [[nodiscard]] const std::string &key() const { return m_key; }

    // Null if there is none.
    [[nodiscard]] const YamlNode &operator[](std::string_view key) const;
    [[nodiscard]] const YamlNode &required(std::string_view key) const;
    // These three are empty for null.
    [[nodiscard]] const std::vector<YamlNode> &members() const;
    [[nodiscard]] const std::vector<YamlNode> &items() const;
    [[nodiscard]] std::string text() const;
    [[nodiscard]] bool flag(bool whenNull) const;
    // Unquoted numbers and booleans become JSON's own.
    [[nodiscard]] Json json() const;

    [[nodiscard]] std::string atLine(std::string_view message) const;
    [[noreturn]] void reject(std::string_view why) const;

private:
    enum class Shape { Null, Plain, Quoted, List, Map };
    class Builder;
    using Expand = std::function<std::string(const std::string &)>;

    Shape m_shape = Shape::Null;
    int m_line = 1;
    std::string m_key;
    std::string m_text;
    std::vector<YamlNode> m_children;
    std::shared_ptr<const Expand> m_expand;
};

} // namespace countersign
