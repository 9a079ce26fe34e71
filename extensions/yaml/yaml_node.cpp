#include "extensions/yaml/yaml_node.h"

#include "extensions/host/exceptions.h"
#include "extensions/yaml/replaced_matches.h"
#include "mcp/base/text.h"

#include <QRegularExpression>
#include <yaml-cpp/yaml.h>

#include <set>

namespace countersign {
namespace {

// Aliases can make a small file stand for a huge one.
constexpr size_t maxNodes = 200'000;

// ${…} is not valid inside {…} or […], so each is set aside, behind private-use characters.
std::string withVariablesSetAside(const QString &text, QStringList &references)
{
    static const QRegularExpression reference(R"(\$\{(\w+(?::[^}\n]*)?)\})");
    return replacedMatches(text, reference, [&references](const QString &inside) {
        references.append(inside);
        return QString("\uE000%1\uE001").arg(references.size() - 1).toStdString();
    });
}

std::string withVariables(const std::string &text, const QStringList &references,
                          const YamlNode::Variables &variables)
{
    static const QRegularExpression marker("\uE000(\\d+)\uE001");
    return replacedMatches(QString::fromStdString(text), marker, [&](const QString &number) {
        const QString reference = references.value(number.toInt());
        const std::string name = reference.section(':', 0, 0).toStdString();
        const std::optional<std::string> value = variables(name);
        if (!value && !reference.contains(':'))
            throw sdk::Error(fmt::format("the variable {} is not set.", name));
        return value.value_or(reference.section(':', 1).toStdString());
    });
}

// The parser may stumble a line after the character, which looks like a space in any editor.
std::string unseenCause(const QString &text, int faultyIndex)
{
    static const QRegularExpression falseSpace("^ *\t|\u00A0");
    for (int index = faultyIndex; index >= std::max(0, faultyIndex - 1); --index) {
        if (const auto match = falseSpace.match(text.section('\n', index, index)); match.hasMatch())
            return fmt::format(" Line {} has a {} where YAML needs a plain space.", index + 1,
                               match.captured().endsWith('\t') ? "tab" : "no-break space");
    }
    return {};
}

} // namespace

class YamlNode::Builder {
public:
    explicit Builder(Expand expand) : m_expand(std::make_shared<const Expand>(std::move(expand))) {}

    YamlNode build(const YAML::Node &source, size_t depth = 0)
    {
        YamlNode node;
        node.m_line = source.Mark().line + 1;
        node.m_expand = m_expand;
        if (++m_count > maxNodes || depth > maxJsonDepth)
            node.reject("the file is too large or too deeply nested.");
        if (source.IsScalar()) {
            node.m_shape = source.Tag() == "?" ? Shape::Plain : Shape::Quoted;
            node.m_text = source.Scalar();
        } else if (source.IsSequence()) {
            node.m_shape = Shape::List;
            for (const YAML::Node &item : source)
                node.m_children.push_back(build(item, depth + 1));
        } else if (source.IsMap()) {
            node.m_shape = Shape::Map;
            addMembers(node, source, depth);
        }
        return node;
    }

private:
    void addMembers(YamlNode &map, const YAML::Node &source, size_t depth)
    {
        std::set<std::string> keys;
        std::vector<YamlNode> merged;
        for (const auto &pair : source) {
            YamlNode value = build(pair.second, depth + 1);
            value.m_key = pair.first.Scalar();
            value.m_line = pair.first.Mark().line + 1;
            if (value.m_key == "<<")
                merged.insert(merged.end(), value.members().begin(), value.members().end());
            else if (keys.insert(value.m_key).second)
                map.m_children.push_back(std::move(value));
            else
                value.reject(fmt::format("the key {} appears twice.", value.m_key));
        }
        std::ranges::copy_if(
            merged, std::back_inserter(map.m_children),
            [&keys](const YamlNode &other) { return keys.insert(other.m_key).second; });
    }

    std::shared_ptr<const Expand> m_expand;
    size_t m_count = 0;
};

std::vector<YamlNode> YamlNode::parseDocuments(const QString &text, const Variables &variables)
{
    QStringList references;
    const std::string marked = withVariablesSetAside(text, references);
    Builder builder([references, variables](const std::string &value) {
        return withVariables(value, references, variables);
    });
    std::vector<YamlNode> documents;
    try {
        for (const YAML::Node &document : YAML::LoadAll(marked))
            documents.push_back(builder.build(document));
    } catch (const YAML::Exception &error) {
        throw sdk::Error(fmt::format("Line {}: this is not valid YAML: {}.{}", error.mark.line + 1,
                                     error.msg, unseenCause(text, error.mark.line)));
    }
    return documents;
}

const YamlNode &YamlNode::operator[](std::string_view key) const
{
    static const YamlNode none;
    const auto found = std::ranges::find(members(), key, &YamlNode::m_key);
    return found == members().end() ? none : *found;
}

const YamlNode &YamlNode::required(std::string_view key) const
{
    if ((*this)[key].isNull())
        reject(fmt::format("the key {} is missing.", key));
    return (*this)[key];
}

const std::vector<YamlNode> &YamlNode::members() const
{
    if (m_shape != Shape::Map && !isNull())
        reject("keys with values are expected here.");
    return m_children;
}

const std::vector<YamlNode> &YamlNode::items() const
{
    if (m_shape != Shape::List && !isNull())
        reject("a list is expected here.");
    return m_children;
}

std::string YamlNode::text() const
{
    if (m_shape == Shape::List || m_shape == Shape::Map)
        reject("text is expected here. If it starts with { or [, put it in quotes.");
    const Result<std::string> expanded =
        isNull() ? std::string() : catching([this] { return (*m_expand)(m_text); });
    if (!expanded)
        reject(expanded.error().message);
    return *expanded;
}

bool YamlNode::flag(bool whenNull) const
{
    const Json value = json();
    if (!isNull() && !value.is_boolean())
        reject("true or false is expected here.");
    return isNull() ? whenNull : value.get<bool>();
}

Json YamlNode::json() const
{
    if (m_shape == Shape::List || m_shape == Shape::Map) {
        Json container = m_shape == Shape::List ? Json::array() : Json::object();
        for (const YamlNode &child : m_children)
            (m_shape == Shape::List ? container.emplace_back() : container[child.m_key]) =
                child.json();
        return container;
    }
    const Json literal =
        m_shape == Shape::Plain ? parseJson(lowered(text())).value_or(Json()) : Json();
    return isNull() || literal.is_number() || literal.is_boolean() ? literal : Json(text());
}

std::string YamlNode::atLine(std::string_view message) const
{
    return fmt::format("Line {}: {}", m_line, message);
}

void YamlNode::reject(std::string_view why) const
{
    throw sdk::Error(atLine(why));
}

} // namespace countersign
