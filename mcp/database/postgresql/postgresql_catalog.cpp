#include "mcp/database/postgresql/postgresql_catalog.h"

#include "mcp/base/json.h"
#include "mcp/base/text.h"

#include <nlohmann/json.hpp>

namespace countersign {
namespace {

constexpr std::string_view isUserSchema =
    "n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'";

// Gives the queries below `w`: the tables that were asked for, each with its place in that list.
constexpr std::string_view withWantedTables = R"(
    WITH w AS (
        SELECT a.place - 1 AS place, c.oid, c.relkind, c.reltuples, c.relpages, c.relpartbound
        FROM ROWS FROM (pg_catalog.json_array_elements_text($1),
                        pg_catalog.json_array_elements_text($2))
             WITH ORDINALITY a(schema, name, place)
        JOIN pg_catalog.pg_namespace n ON n.nspname = a.schema::name
        JOIN pg_catalog.pg_class c ON c.relnamespace = n.oid AND c.relname = a.name::name) )";

// A table that was never analysed has -1 rows or, before version 14, no pages.
constexpr std::string_view annotationsQuery = R"(
    SELECT place,
           CASE WHEN relkind = 'p' THEN
                    (SELECT sum(c.reltuples::int8) FROM pg_catalog.pg_partition_tree(w.oid) p
                     JOIN pg_catalog.pg_class c ON c.oid = p.relid
                     WHERE p.isleaf AND c.reltuples >= 0)
                WHEN relkind <> 'v' AND (reltuples > 0 OR reltuples = 0 AND relpages > 0)
                    THEN reltuples::int8 END,
           pg_catalog.obj_description(oid, 'pg_class')
    FROM w)";

constexpr std::string_view definitionsQuery = R"(
    SELECT place,
           CASE WHEN relkind IN ('v', 'm') THEN pg_catalog.pg_get_viewdef(oid, true)
                ELSE concat_ws(' ',
                    (SELECT 'PARTITION OF ' || min(inhparent)::regclass FROM pg_catalog.pg_inherits
                     WHERE inhrelid = w.oid AND relpartbound IS NOT NULL),
                    pg_catalog.pg_get_expr(relpartbound, oid),
                    'PARTITION BY ' || pg_catalog.pg_get_partkeydef(oid)) END
    FROM w)";

constexpr std::string_view columnsQuery = R"(
    SELECT place, a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod),
           a.attnotnull OR t.typnotnull,
           coalesce(pg_catalog.pg_get_expr(d.adbin, d.adrelid), t.typdefault),
           a.attidentity, a.attgenerated,
           (SELECT json_agg(enumlabel ORDER BY enumsortorder) FROM pg_catalog.pg_enum
            WHERE enumtypid IN (t.oid, t.typelem, t.typbasetype)),
           pg_catalog.col_description(w.oid, a.attnum)
    FROM w
    JOIN pg_catalog.pg_attribute a ON a.attrelid = w.oid AND a.attnum > 0 AND NOT a.attisdropped
    JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
    LEFT JOIN pg_catalog.pg_attrdef d ON d.adrelid = w.oid AND d.adnum = a.attnum
    ORDER BY a.attnum)";

// A key to a partitioned table has a hidden copy for each partition.
constexpr std::string_view constraintsQuery = R"(
    SELECT place, k.contype, k.conname, pg_catalog.pg_get_constraintdef(k.oid, true),
           (SELECT json_agg(attname ORDER BY array_position(k.conkey, attnum))
            FROM pg_catalog.pg_attribute WHERE attrelid = k.conrelid AND attnum = ANY (k.conkey)),
           n.nspname, c.relname,
           (SELECT json_agg(attname ORDER BY array_position(k.confkey, attnum))
            FROM pg_catalog.pg_attribute WHERE attrelid = k.confrelid AND attnum = ANY (k.confkey)),
           k.confdeltype, k.confupdtype
    FROM w
    JOIN pg_catalog.pg_constraint k ON k.conrelid = w.oid AND k.contype IN ('p', 'f', 'c', 'x')
    LEFT JOIN pg_catalog.pg_class c ON c.oid = k.confrelid
    LEFT JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE NOT EXISTS (SELECT FROM pg_catalog.pg_constraint p
                      WHERE p.oid = k.conparentid AND p.conrelid = k.conrelid)
    ORDER BY k.conname)";

constexpr std::string_view indexesQuery = R"(
    SELECT place, c.relname,
           (SELECT json_agg(coalesce(attname::text,
                                     pg_catalog.pg_get_indexdef(i.indexrelid, k, true)) ORDER BY k)
            FROM pg_catalog.generate_series(1, i.indnkeyatts) k
            LEFT JOIN pg_catalog.pg_attribute ON attrelid = w.oid AND attnum = i.indkey[k - 1]),
           i.indisunique, pg_catalog.pg_get_expr(i.indpred, w.oid, true)
    FROM w
    JOIN pg_catalog.pg_index i ON i.indrelid = w.oid AND NOT i.indisprimary
    JOIN pg_catalog.pg_class c ON c.oid = i.indexrelid
    ORDER BY c.relname)";

constexpr std::string_view triggersQuery = R"(
    SELECT place, t.tgname, pg_catalog.pg_get_triggerdef(t.oid, true)
                            || CASE WHEN t.tgenabled = 'D' THEN ' -- disabled' ELSE '' END
    FROM w JOIN pg_catalog.pg_trigger t ON t.tgrelid = w.oid AND NOT t.tgisinternal
    ORDER BY t.tgname)";

constexpr std::string_view tablesQuery = R"(
    SELECT n.nspname, c.relname,
           CASE WHEN c.relkind = 'v' THEN 'view' WHEN c.relkind = 'm' THEN 'materialized view'
                WHEN c.relkind = 'p' THEN 'partitioned table'
                WHEN c.relkind = 'f' THEN 'foreign table'
                WHEN c.relispartition THEN 'partition' ELSE 'table' END,
           NOT pg_catalog.pg_table_is_visible(c.oid)
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'v', 'm', 'p', 'f') AND )";

constexpr std::string_view functionsQuery = R"(
    SELECT n.nspname, p.proname,
           CASE p.prokind WHEN 'p' THEN 'procedure' WHEN 'a' THEN 'aggregate'
                          WHEN 'w' THEN 'window' ELSE 'function' END,
           pg_catalog.pg_get_function_arguments(p.oid), pg_catalog.pg_get_function_result(p.oid),
           pg_catalog.obj_description(p.oid, 'pg_proc')
    FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace
    WHERE )";

constexpr std::string_view factsQuery = R"(
    SELECT 'PostgreSQL ' || split_part(current_setting('server_version'), ' ', 1), current_user,
           EXISTS (SELECT FROM pg_catalog.pg_roles WHERE rolsuper AND pg_has_role(oid, 'MEMBER')),
           EXISTS (SELECT FROM pg_catalog.pg_roles WHERE pg_has_role(oid, 'MEMBER') AND rolname IN
                   ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program')),
           EXISTS (SELECT FROM pg_catalog.pg_class c
                   JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                   WHERE c.relkind IN ('r', 'v', 'p', 'f')
                     AND (has_table_privilege(c.oid, 'DELETE, TRUNCATE')
                          OR has_any_column_privilege(c.oid, 'INSERT, UPDATE')) AND )";

std::vector<std::string> names(const Row &row, size_t column)
{
    const std::optional<std::string> &list = row.nullable(column);
    return list ? Json::parse(*list).get<std::vector<std::string>>() : std::vector<std::string>();
}

std::string actionName(std::string_view code)
{
    constexpr std::string_view codes = "rcnd";
    constexpr const char *actions[] = {"RESTRICT", "CASCADE", "SET NULL", "SET DEFAULT"};
    const size_t index = codes.find(code);
    return index == std::string_view::npos ? "NO ACTION" : actions[index];
}

void addAnnotations(TableSummary &table, const Row &row)
{
    table.rowEstimate = row.integer(1);
    table.comment = row.text(2);
}

void addColumn(TableDescription &table, const Row &row)
{
    ColumnDescription column{.name = row.text(1),
                             .type = row.text(2),
                             .isNullable = !row.isTrue(3),
                             .enumLabels = names(row, 7),
                             .comment = row.text(8)};
    if (!row.text(5).empty())
        column.generated = row.text(5) == "a" ? "identity always" : "identity";
    else if (!row.text(6).empty())
        column.generated = row.text(4);
    else
        column.defaultValue = row.nullable(4);
    table.columns.push_back(std::move(column));
}

void addConstraint(TableDescription &table, const Row &row)
{
    if (row.text(1) == "p") {
        table.primaryKey = names(row, 4);
    } else if (row.text(1) == "f") {
        table.foreignKeys.push_back({row.text(2),
                                     names(row, 4),
                                     {row.text(5), row.text(6)},
                                     names(row, 7),
                                     actionName(row.text(8)),
                                     actionName(row.text(9))});
    } else {
        table.checks.push_back({row.text(2), row.text(3)});
    }
}

struct Part {
    std::string_view query;
    void (*add)(TableDescription &, const Row &);
};

constexpr Part parts[] = {
    {annotationsQuery,
     [](TableDescription &table, const Row &row) { addAnnotations(table.table, row); }},
    {definitionsQuery,
     [](TableDescription &table, const Row &row) { table.definition = trimmed(row.text(1)); }},
    {columnsQuery, addColumn},
    {constraintsQuery, addConstraint},
    {indexesQuery,
     [](TableDescription &table, const Row &row) {
         table.indexes.push_back({row.text(1), names(row, 2), row.isTrue(3), row.text(4)});
     }},
    {triggersQuery, [](TableDescription &table, const Row &row) {
         table.triggers.push_back({row.text(1), row.text(2)});
     }}};

class PostgreSqlCatalog final : public Catalog {
public:
    PostgreSqlCatalog(Session &session, std::optional<bool> isEncrypted, Limits limits)
        : m_session(session), m_isEncrypted(isEncrypted), m_limits(std::move(limits))
    {
    }

    Result<std::vector<TableSummary>> tables() override
    {
        const auto rows = inUserSchemas(tablesQuery);
        RETURN_IF_FAILED(rows);
        std::vector<TableSummary> tables;
        for (const Row &row : *rows)
            tables.push_back({{row.text(0), row.text(1)}, row.text(2), row.isTrue(3)});
        return tables;
    }

    Result<> annotate(std::span<TableSummary> tables) override
    {
        const auto rows = about(tables, annotationsQuery);
        RETURN_IF_FAILED(rows);
        for (const Row &row : *rows)
            addAnnotations(tables[*row.integer(0)], row);
        return {};
    }

    Result<std::vector<TableDescription>> describe(std::span<const TableSummary> tables) override
    {
        std::vector<TableDescription> descriptions;
        for (const TableSummary &table : tables)
            descriptions.push_back({table});
        for (const Part &part : parts) {
            const auto rows = about(tables, part.query);
            RETURN_IF_FAILED(rows);
            for (const Row &row : *rows)
                part.add(descriptions[*row.integer(0)], row);
        }
        return descriptions;
    }

    Result<std::vector<FunctionSummary>> functions() override
    {
        const auto rows = inUserSchemas(functionsQuery);
        RETURN_IF_FAILED(rows);
        std::vector<FunctionSummary> functions;
        for (const Row &row : *rows)
            functions.push_back(
                {row.text(0), row.text(1), row.text(2), row.text(3), row.text(4), row.text(5)});
        return functions;
    }

    Result<ServerFacts> serverFacts() override
    {
        const auto rows = inUserSchemas(factsQuery, ")");
        RETURN_IF_FAILED(rows);
        const Row &row = rows->front();
        return ServerFacts{
            row.text(0),  row.text(1), row.isTrue(2), row.isTrue(3), row.isTrue(2) || row.isTrue(4),
            m_isEncrypted};
    }

private:
    Result<std::vector<Row>> inUserSchemas(std::string_view query, std::string_view end = {})
    {
        return m_session.collect(fmt::format("{}{}{}", query, isUserSchema, end), {}, m_limits);
    }

    Result<std::vector<Row>> about(std::span<const TableSummary> tables, std::string_view query)
    {
        const auto listOf = [tables](std::string TableName::*part) {
            return jsonArray(
                tables, [part](const TableSummary &table) { return jsonString(table.id.*part); });
        };
        return m_session.collect(fmt::format("{}{}", withWantedTables, query),
                                 {listOf(&TableName::schema), listOf(&TableName::name)}, m_limits);
    }

    Session &m_session;
    std::optional<bool> m_isEncrypted;
    Limits m_limits;
};

} // namespace

std::unique_ptr<Catalog> makePostgreSqlCatalog(Session &session, std::optional<bool> isEncrypted,
                                               const Limits &limits)
{
    return std::make_unique<PostgreSqlCatalog>(session, isEncrypted, limits);
}

} // namespace countersign
