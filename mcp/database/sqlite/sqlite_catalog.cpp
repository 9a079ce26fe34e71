#include "mcp/database/sqlite/sqlite_catalog.h"

#include "mcp/base/text.h"
#include "mcp/database/sqlite/sqlite_ddl.h"
#include "mcp/sql/lexer.h"
#include "mcp/sql/sqlite_rules.h"

#include <map>

namespace countersign {
namespace {

constexpr long long largestCountedTable = 5000;

class SqliteCatalog final : public Catalog {
public:
    SqliteCatalog(Session &session, Limits limits) : m_session(session), m_limits(std::move(limits))
    {
    }

    Result<std::vector<TableSummary>> tables() override
    {
        const auto rows = query(R"(
            SELECT name, CASE WHEN sql LIKE 'CREATE VIRTUAL %' THEN 'virtual table' ELSE type END
            FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\')");
        RETURN_IF_FAILED(rows);
        std::vector<TableSummary> tables;
        for (const Row &row : *rows)
            tables.push_back({.id = {"", row.text(0)}, .kind = row.text(1)});
        return tables;
    }

    Result<> annotate(std::span<TableSummary> tables) override
    {
        for (TableSummary &table : tables) {
            if (table.kind == "table")
                table.rowEstimate = estimateRows(table.id.name);
        }
        if (m_limits.mustStop())
            return m_limits.stopReason();
        return {};
    }

    Result<std::vector<TableDescription>> describe(std::span<const TableSummary> tables) override
    {
        auto definitions = definitionsOf(tables);
        RETURN_IF_FAILED(definitions);
        std::vector<TableDescription> descriptions;
        for (const TableSummary &table : tables) {
            TableDescription &description = descriptions.emplace_back(TableDescription{table});
            RETURN_IF_FAILED(annotate({&description.table, 1}));
            RETURN_IF_FAILED(addColumns(description));
            RETURN_IF_FAILED(addForeignKeys(description));
            RETURN_IF_FAILED(addIndexes(description));
            addDefinitions(description, (*definitions)[lowered(table.id.name)]);
        }
        return descriptions;
    }

    // SQLite stores no functions, so these are the built-in ones.
    Result<std::vector<FunctionSummary>> functions() override
    {
        const auto rows =
            query("SELECT name, min(type), group_concat(DISTINCT iif(narg < 0, 'any', narg)) "
                  "FROM pragma_function_list GROUP BY name");
        RETURN_IF_FAILED(rows);
        std::vector<FunctionSummary> functions;
        for (const Row &row : *rows) {
            if (sql::isRefusedSqliteFunction(row.text(0)))
                continue;
            functions.push_back({.name = row.text(0),
                                 .kind = row.text(1) == "s" ? "function" : "aggregate or window",
                                 .arguments = replaced(row.text(2), ",", " or ")});
        }
        return functions;
    }

    Result<ServerFacts> serverFacts() override
    {
        const auto rows = query("SELECT sqlite_version(), count(*) FROM sqlite_schema");
        RETURN_IF_FAILED(rows);
        return ServerFacts{.version = "SQLite " + rows->front().text(0)};
    }

private:
    Result<std::vector<Row>> query(std::string text, std::vector<sql::Value> params = {})
    {
        return m_session.collect(std::move(text), std::move(params), m_limits);
    }

    std::optional<long long> number(std::string text, std::vector<sql::Value> params = {})
    {
        const auto rows = query(std::move(text), std::move(params));
        return rows && !rows->empty() ? rows->front().integer(0) : std::nullopt;
    }

    // Counting reads the whole table, so a large one goes by ANALYZE's figure or its rowids.
    std::optional<long long> estimateRows(const std::string &name)
    {
        const std::string table = sql::quotedName(name, '`');
        const auto counted = number(fmt::format("SELECT count(*) FROM (SELECT 1 FROM {} LIMIT {})",
                                                table, largestCountedTable + 1));
        if (!counted || *counted <= largestCountedTable)
            return counted;
        if (const auto analyzed =
                number("SELECT max(CAST(stat AS INTEGER)) FROM sqlite_stat1 WHERE tbl = ?", {name}))
            return std::max(*analyzed, *counted);
        // Only if the first rowids are dense: keys such as timestamps say nothing of the count.
        return number(fmt::format(
            "SELECT last - first + 1 FROM (SELECT (SELECT min(rowid) FROM {0}) first, (SELECT "
            "max(rowid) FROM {0}) last) "
            "WHERE (SELECT rowid FROM {0} ORDER BY rowid LIMIT 1 OFFSET {1}) - first < 2 * {1} "
            "AND last - (SELECT rowid FROM {0} ORDER BY rowid DESC LIMIT 1 OFFSET {1}) < 2 * {1}",
            table, largestCountedTable));
    }

    Result<> addColumns(TableDescription &table)
    {
        const auto rows = query("SELECT name, type, `notnull`, dflt_value, pk FROM "
                                "pragma_table_xinfo(?) WHERE hidden <> 1",
                                {table.table.id.name});
        // A view over a dropped table has no columns, but its definition still helps.
        if (!rows && rows.error().code == Error::Code::Database && table.table.kind != "table") {
            table.table.comment = "Cannot be read: " + rows.error().message;
            return {};
        }
        RETURN_IF_FAILED(rows);
        std::map<long long, std::string> key;
        for (const Row &row : *rows) {
            table.columns.push_back({row.text(0), row.text(1), !row.isTrue(2), row.nullable(3)});
            if (row.isTrue(4))
                key[*row.integer(4)] = row.text(0);
        }
        for (auto &[position, name] : key)
            table.primaryKey.push_back(std::move(name));
        return {};
    }

    Result<> addForeignKeys(TableDescription &table)
    {
        // A key that names no columns refers to the target's primary key.
        const auto rows = query(R"(
            SELECT k.seq, k.`table`, k.`from`,
                   coalesce(k.`to`, (SELECT name FROM pragma_table_info(k.`table`) WHERE pk = k.seq + 1)),
                   k.on_delete, k.on_update
            FROM pragma_foreign_key_list(?) k ORDER BY k.id DESC, k.seq)",
                                {table.table.id.name});
        RETURN_IF_FAILED(rows);
        for (const Row &row : *rows) {
            if (row.integer(0) == 0)
                table.foreignKeys.push_back({.target = {"", row.text(1)},
                                             .onDelete = row.text(4),
                                             .onUpdate = row.text(5)});
            table.foreignKeys.back().columns.push_back(row.text(2));
            table.foreignKeys.back().targetColumns.push_back(row.text(3));
        }
        return {};
    }

    Result<> addIndexes(TableDescription &table)
    {
        const auto rows = query(R"(
            SELECT c.seqno, i.name, i.`unique`, c.name, i.origin
            FROM pragma_index_list(?) i, pragma_index_info(i.name) c ORDER BY i.name, c.seqno)",
                                {table.table.id.name});
        RETURN_IF_FAILED(rows);
        bool keyHasIndex = false;
        for (const Row &row : *rows) {
            if (row.text(4) == "pk") {
                keyHasIndex = true;
                continue;
            }
            if (row.integer(0) == 0)
                table.indexes.push_back({.name = row.text(1), .isUnique = row.isTrue(2)});
            table.indexes.back().columns.push_back(row.text(3));
        }
        // A key with no index of its own is the rowid, which SQLite fills in.
        for (ColumnDescription &column : table.columns) {
            if (!keyHasIndex && contains(table.primaryKey, column.name)) {
                column.isNullable = false;
                column.generated = "rowid";
            }
        }
        return {};
    }

    // By name in lower case. For all at once, since sqlite_schema has no index.
    Result<std::map<std::string, std::vector<Row>>>
    definitionsOf(std::span<const TableSummary> tables)
    {
        std::vector<sql::Value> names;
        names.reserve(tables.size());
        for (const TableSummary &table : tables)
            names.emplace_back(table.id.name);
        const std::string marks = placeholderList(names.size());
        auto rows = query(fmt::format("SELECT type, name, sql, tbl_name FROM sqlite_schema WHERE "
                                      "tbl_name COLLATE NOCASE IN ({}) AND sql NOT NULL",
                                      marks),
                          std::move(names));
        RETURN_IF_FAILED(rows);
        std::map<std::string, std::vector<Row>> definitions;
        for (Row &row : *rows)
            definitions[lowered(row.text(3))].push_back(std::move(row));
        return definitions;
    }

    static void addDefinitions(TableDescription &table, const std::vector<Row> &rows)
    {
        for (const Row &row : rows) {
            const auto index = std::ranges::find(table.indexes, row.text(1), &Index::name);
            if (row.text(0) == "trigger")
                table.triggers.push_back({row.text(1), row.text(2)});
            else if (index != table.indexes.end())
                completeFromCreateIndex(*index, row.text(2));
            else if (table.table.kind == "table")
                completeFromCreateTable(table, row.text(2));
            else
                table.definition = row.text(2);
        }
    }

    Session &m_session;
    Limits m_limits;
};

} // namespace

std::unique_ptr<Catalog> makeSqliteCatalog(Session &session, const Limits &limits)
{
    return std::make_unique<SqliteCatalog>(session, limits);
}

} // namespace countersign
