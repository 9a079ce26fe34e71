#include "extensions/yaml/toolbox_file.h"

#include "extensions/yaml/replaced_matches.h"
#include "mcp/base/text.h"
#include "mcp/base/text_file.h"

#include <QRegularExpression>
#include <countersign/database.h>

namespace countersign {
namespace {

// The line of the separator or the end that follows `line`.
int endOfDocument(const QStringList &lines, int line)
{
    while (line < lines.size() && !lines[line].startsWith("---"))
        ++line;
    return line + 1;
}

void addNested(std::vector<ToolboxEntry> &entries, const YamlNode &document, int documentEnd)
{
    const std::vector<YamlNode> &sections = document.members();
    for (size_t i = 0; i < sections.size(); ++i) {
        const std::string &plural = sections[i].key();
        const std::string kind =
            plural.ends_with('s') ? plural.substr(0, plural.size() - 1) : plural;
        const int end = i + 1 < sections.size() ? sections[i + 1].line() : documentEnd;
        if (kind != "source" && kind != "tool" && kind != "prompt") {
            entries.push_back({plural, {}, {}, sections[i]});
            continue;
        }
        for (const YamlNode &node : sections[i].members())
            entries.push_back({kind, node.key(),
                               node["kind"].isNull() ? node["type"].text() : node["kind"].text(),
                               node, sections[i].line(), end});
    }
}

} // namespace

std::optional<std::string> environmentVariable(const std::string &name)
{
    return qEnvironmentVariableIsSet(name.c_str())
               ? std::optional(qgetenv(name.c_str()).toStdString())
               : std::nullopt;
}

QString readYamlText(const QString &path)
{
    const Result<QString> text = readTextFile(path);
    if (!text)
        throw sdk::Error(fmt::format("The file cannot be read: {}.", text.error().message));
    // YAML takes a lone CR for a line break, and yaml-cpp does not.
    return QString(*text).replace(QRegularExpression("\r(?!\n)"), "\n");
}

std::vector<ToolboxEntry> readToolboxEntries(const QString &text,
                                             const YamlNode::Variables &variables)
{
    const QStringList lines = text.split('\n');
    std::vector<ToolboxEntry> entries;
    for (const YamlNode &document : YamlNode::parseDocuments(text, variables)) {
        if (document.isNull())
            continue;
        const int end = endOfDocument(lines, document.line());
        if (document["kind"].isNull() && document["name"].isNull())
            addNested(entries, document, end);
        else
            entries.push_back({document.required("kind").text(), document.required("name").text(),
                               document["type"].text(), document, document.line(), end});
    }
    for (ToolboxEntry &entry : entries) {
        entry.kind = lowered(trimmed(entry.kind));
        entry.type = lowered(trimmed(entry.type));
    }
    return entries;
}

void requireKnownKeys(const YamlNode &node, const std::vector<std::string> &known)
{
    for (const YamlNode &entry : node.members()) {
        if (contains(known, entry.key()))
            continue;
        const std::vector<std::string> near = nearestMatches(entry.key(), known);
        entry.reject(fmt::format("the key {} is not known{}.", abbreviated(entry.key()),
                                 near.empty() ? "" : fmt::format(" (is {} meant?)", near.front())));
    }
}

std::string fillTemplate(const std::string &text,
                         const std::function<std::string(const std::string &)> &valueOf)
{
    static const QRegularExpression field(R"(\{\{\s*(?:array\s+)?\.(\w+)\s*\}\})");
    return replacedMatches(QString::fromStdString(text), field,
                           [&valueOf](const QString &name) { return valueOf(name.toStdString()); });
}

} // namespace countersign
