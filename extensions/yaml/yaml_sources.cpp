#include "extensions/yaml/yaml_sources.h"

#include "extensions/host/exceptions.h"
#include "extensions/yaml/toolbox_file.h"
#include "mcp/base/text.h"

#include <QSaveFile>

namespace countersign {
namespace {

bool isSource(const ToolboxEntry &entry)
{
    return entry.kind == "source";
}

Dsn dsnOf(const ToolboxEntry &source)
{
    const YamlNode &node = source.node;
    if (source.type != "sqlite" && source.type != "postgres" && source.type != "mysql")
        node.reject(fmt::format(
            "a source of the type \"{}\" cannot be moved. Add it on the Connections page.",
            source.type));
    const std::optional<long long> port =
        node["port"].isNull() ? 0 : toInteger(trimmed(node["port"].text()));
    if (!port || *port < 0 || *port > 65535)
        node["port"].reject("a port is a number from 1 to 65535.");
    Dsn dsn{.dialect = source.type == "sqlite"  ? sql::Dialect::Sqlite
                       : source.type == "mysql" ? sql::Dialect::MySql
                                                : sql::Dialect::PostgreSql,
            .host = node["host"].text(),
            .port = int(*port),
            .database = node["database"].text(),
            .user = node["user"].text(),
            .password = node["password"].text()};
    for (const YamlNode &option : node["queryParams"].members())
        dsn.options[option.key()] = option.text();
    const Result<Dsn> checked = parseDsn(formatDsn(dsn));
    if (!checked)
        node.reject(checked.error().message);
    return *checked;
}

} // namespace

Result<std::vector<YamlSource>> readYamlSources(const QString &path)
{
    return catching([&path] {
        std::vector<YamlSource> sources;
        for (const ToolboxEntry &entry :
             readToolboxEntries(readYamlText(path), environmentVariable)) {
            if (isSource(entry))
                sources.push_back({entry.name, dsnOf(entry)});
        }
        return sources;
    });
}

Result<> removeYamlSources(const QString &path)
{
    return catching([&path] {
        const QString text = readYamlText(path);
        const std::vector<ToolboxEntry> entries = readToolboxEntries(text, environmentVariable);
        QStringList kept;
        int number = 0;
        for (const QString &line : text.split('\n')) {
            const auto holdsLine = [at = ++number](const ToolboxEntry &entry) {
                return isSource(entry) && at >= entry.firstLine && at < entry.endLine;
            };
            if (std::ranges::none_of(entries, holdsLine))
                kept.append(line);
        }

        const QString shorter = kept.join('\n');
        const auto left =
            catching([&shorter] { return readToolboxEntries(shorter, environmentVariable); });
        if (!left || std::ranges::any_of(*left, isSource)
            || std::ssize(*left) != std::ranges::count_if(entries, std::not_fn(isSource)))
            throw sdk::Error(
                "The sources cannot be cut out of this file safely. Remove them from it yourself.");
        QSaveFile file(path);
        if (!file.open(QIODevice::WriteOnly) || file.write(shorter.toUtf8()) < 0 || !file.commit())
            throw sdk::Error("The file cannot be saved: " + file.errorString().toStdString());
    });
}

} // namespace countersign
