#include "mcp/database/mysql/mysql_catalog.h"

#include "mcp/base/text.h"
#include "mcp/database/mysql/mysql_connection.h"
#include "mcp/database/mysql/mysql_descriptions.h"
#include "mcp/database/session.h"

#include <QRegularExpression>

#include <map>

namespace countersign {
namespace {

std::string kindOf(std::string_view tableType)
{
    return tableType == "BASE TABLE"         ? "table"
           : tableType == "SYSTEM VERSIONED" ? "system-versioned table"
                                             : lowered(tableType);
}

class MySqlCatalog final : public Catalog {
public:
    MySqlCatalog(MySqlConnection &connection, Limits limits)
        : m_connection(connection), m_limits(std::move(limits))
    {
    }

    // Even a table's kind is left to annotate(): MariaDB opens a file for each.
    Result<std::vector<TableSummary>> tables() override
    {
        const auto rows =
            collect(fmt::format("SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES "
                                "WHERE TABLE_SCHEMA NOT IN ({})",
                                mySqlSystemSchemas));
        RETURN_IF_FAILED(rows);
        std::vector<TableSummary> tables;
        tables.reserve(rows->size());
        for (const Row &row : *rows) {
            tables.push_back({.id = {row.text(0), row.text(1)},
                              .kind = "table",
                              .needsSchema = row.text(0) != m_connection.defaultSchema()});
        }
        return tables;
    }

    Result<> annotate(std::span<TableSummary> tables) override
    {
        return forRowsOf(
            tables,
            "SELECT TABLE_NAME, TABLE_ROWS, TABLE_COMMENT, CREATE_OPTIONS, TABLE_TYPE FROM "
            "information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME IN ({})",
            [tables](size_t index, const Row &row) {
                TableSummary &table = tables[index];
                table.kind = kindOf(row.text(4));
                if (table.kind == "view") // Its comment is the word VIEW.
                    return;
                table.rowEstimate = row.integer(1);
                table.comment = row.text(2);
                if (row.text(3).find("partitioned") != std::string::npos)
                    table.kind = "partitioned table";
            });
    }

    Result<std::vector<TableDescription>> describe(std::span<const TableSummary> tables) override
    {
        std::vector<TableSummary> annotated(tables.begin(), tables.end());
        RETURN_IF_FAILED(annotate(annotated));
        std::vector<TableDescription> descriptions;
        descriptions.reserve(tables.size());
        for (TableSummary &table : annotated)
            descriptions.push_back({.table = std::move(table)});
        for (const MySqlDescriptionPart &part :
             mySqlDescriptionParts(m_connection.link().isMariaDb())) {
            RETURN_IF_FAILED(forRowsOf(tables, part.query, [&](size_t index, const Row &row) {
                part.add(descriptions[index], row);
            }));
        }
        return descriptions;
    }

    Result<std::vector<FunctionSummary>> functions() override
    {
        const auto routines =
            collect(fmt::format("SELECT ROUTINE_SCHEMA, ROUTINE_NAME, LOWER(ROUTINE_TYPE), "
                                "DTD_IDENTIFIER, ROUTINE_COMMENT "
                                "FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA NOT IN ({})",
                                mySqlSystemSchemas));
        RETURN_IF_FAILED(routines);
        const auto parameters = collect(fmt::format(
            "SELECT SPECIFIC_SCHEMA, SPECIFIC_NAME, LOWER(ROUTINE_TYPE), "
            "CONCAT_WS(' ', NULLIF(PARAMETER_MODE, 'IN'), PARAMETER_NAME, DTD_IDENTIFIER) "
            "FROM information_schema.PARAMETERS WHERE ORDINAL_POSITION > 0 AND SPECIFIC_SCHEMA NOT "
            "IN ({}) "
            "ORDER BY ORDINAL_POSITION",
            mySqlSystemSchemas));
        RETURN_IF_FAILED(parameters);

        const auto routineOf = [](const Row &row) {
            return std::tuple(row.text(0), row.text(1), row.text(2));
        };
        std::map<std::tuple<std::string, std::string, std::string>, std::vector<std::string>>
            arguments;
        for (const Row &row : *parameters)
            arguments[routineOf(row)].push_back(row.text(3));
        std::vector<FunctionSummary> functions;
        for (const Row &row : *routines) {
            functions.push_back({row.text(0), row.text(1), row.text(2),
                                 joined(arguments[routineOf(row)]), row.text(3), row.text(4)});
        }
        return functions;
    }

    Result<ServerFacts> serverFacts() override
    {
        const auto server = collect("SELECT VERSION(), CURRENT_USER()");
        RETURN_IF_FAILED(server);
        const auto grants = collect("SHOW GRANTS");
        RETURN_IF_FAILED(grants);
        const MySqlLink &link = m_connection.link();
        const std::string version = server->at(0).text(0);
        ServerFacts facts{.version = (link.isMariaDb() ? "MariaDB " : "MySQL ")
                                     + version.substr(0, version.find('-')),
                          .account = server->at(0).text(1),
                          .canWrite = false};
        if (const bool isEncrypted = mysql_get_ssl_cipher(link.handle());
            isEncrypted || !link.handle()->unix_socket)
            facts.isEncrypted = isEncrypted;
        for (const Row &grant : *grants)
            addMySqlRights(facts, grant.text(0));
        return facts;
    }

private:
    Result<std::vector<Row>> collect(std::string text, std::vector<sql::Value> params = {})
    {
        const MySqlConnection::Settings settings{.timeout = m_limits.timeout};
        RETURN_IF_FAILED(m_connection.apply(settings, m_limits));
        return m_connection.collect(std::move(text), std::move(params), m_limits);
    }

    // One query for each schema: that way the server opens only the tables that are asked for.
    Result<> forRowsOf(std::span<const TableSummary> tables, std::string_view query,
                       const std::function<void(size_t index, const Row &)> &use)
    {
        std::map<std::string, std::map<std::string, size_t>> indexes;
        for (size_t i = 0; i < tables.size(); ++i)
            indexes[tables[i].id.schema][tables[i].id.name] = i;
        for (const auto &[schema, indexByName] : indexes) {
            std::vector<sql::Value> params{schema};
            for (const auto &[name, index] : indexByName)
                params.emplace_back(name);
            const auto rows = collect(replaced(query, "{}", placeholderList(indexByName.size())),
                                      std::move(params));
            RETURN_IF_FAILED(rows);
            // The server's comparison may ignore letter case, which tells tables apart.
            for (const Row &row : *rows) {
                if (const auto found = indexByName.find(row.text(0)); found != indexByName.end())
                    use(found->second, row);
            }
        }
        return {};
    }

    MySqlConnection &m_connection;
    const Limits m_limits;
};

} // namespace

void addMySqlRights(ServerFacts &facts, const std::string &grant)
{
    const auto parts =
        QRegularExpression(R"(^GRANT (.+?) ON (\*\.\* )?)").match(QString::fromStdString(grant));
    const auto names = [rights = parts.captured(1)](const char *pattern) {
        return rights.contains(
            QRegularExpression(QString(R"((^|, ?)(ALL PRIVILEGES|%1)($|,| \())").arg(pattern)));
    };
    const bool isGlobal = parts.hasCaptured(2);
    facts.isSuperuser |= isGlobal && names("SUPER|CREATE USER|SET USER|SYSTEM_VARIABLES_ADMIN");
    facts.hasFileAccess |= isGlobal && names("FILE");
    facts.canWrite = facts.canWrite == true || names("INSERT|UPDATE|DELETE|DROP|ALTER");
}

std::unique_ptr<Catalog> makeMySqlCatalog(MySqlConnection &connection, const Limits &limits)
{
    return std::make_unique<MySqlCatalog>(connection, limits);
}

} // namespace countersign
