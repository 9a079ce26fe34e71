#include "mcp/database/odbc/odbc_catalog.h"

#include "mcp/base/text.h"

#include <map>

namespace countersign {
namespace {

// Places in the results of ODBC's catalogue functions, which the standard fixes.
enum NameColumn { Schema = 1, Name = 2 };
enum TablesColumn { TableType = 3, TableRemarks = 4 };
enum ColumnsColumn {
    ColumnName = 3,
    DataType,
    TypeName,
    Size,
    Digits = 8,
    Nullable = 10,
    Remarks,
    Default
};
enum PrimaryKeysColumn { KeyColumn = 3, KeyPlace };
enum ForeignKeysColumn {
    TargetColumn = 3,
    SourceColumn = 7,
    PairPlace,
    UpdateRule,
    DeleteRule,
    KeyName
};
enum StatisticsColumn {
    NonUnique = 3,
    IndexName = 5,
    IndexType,
    IndexColumn = 8,
    Cardinality = 10,
    Filter = 12
};
enum ProceduresColumn { ProcedureRemarks = 6, ProcedureType };

// An argument that is left out where the database has no such thing.
class NameArgument {
public:
    explicit NameArgument(std::string_view name) : m_text(name) {}

    SQLWCHAR *data() { return m_text.size() == 0 ? nullptr : m_text.data(); }
    SQLSMALLINT size() const { return SQLSMALLINT(m_text.size()); }

private:
    OdbcText m_text;
};

bool isSystemSchema(const std::string &schema)
{
    constexpr std::string_view names[] = {
        "information_schema", "pg_catalog", "sys", "syscat", "sysibm", "sysibmadm", "sysstat"};
    return contains(names, lowered(schema));
}

std::string declaredType(const Row &row)
{
    std::string name = row.text(TypeName);
    const long long size = row.integer(Size).value_or(0);
    if (size <= 0 || contains(name, '('))
        return name;
    switch (row.integer(DataType).value_or(SQL_UNKNOWN_TYPE)) {
    case SQL_NUMERIC:
    case SQL_DECIMAL:
        return fmt::format("{}({},{})", name, size, row.integer(Digits).value_or(0));
    case SQL_CHAR:
    case SQL_VARCHAR:
    case SQL_WCHAR:
    case SQL_WVARCHAR:
    case SQL_BINARY:
    case SQL_VARBINARY:
        // Drivers also pass off the types that ODBC lacks as strings, with a size of their choice.
        if (lowered(name).find("char") != std::string::npos || lowered(name).ends_with("binary"))
            return fmt::format("{}({})", name, size);
        return name;
    default:
        return name;
    }
}

std::string ruleName(std::optional<long long> rule)
{
    constexpr const char *names[] = {"CASCADE", "RESTRICT", "SET NULL", "NO ACTION", "SET DEFAULT"};
    return rule && *rule >= 0 && *rule < std::ssize(names) ? names[*rule] : "NO ACTION";
}

class OdbcCatalog final : public Catalog {
public:
    OdbcCatalog(OdbcConnection &connection, OdbcBackend &backend, Limits limits,
                std::function<void()> whenDone)
        : m_connection(connection),
          m_backend(backend),
          m_limits(std::move(limits)),
          m_whenDone(std::move(whenDone))
    {
    }

    ~OdbcCatalog() override { m_whenDone(); }

    Result<std::vector<TableSummary>> tables() override
    {
        const auto searched = m_backend.searchedSchemas(m_limits);
        RETURN_IF_FAILED(searched);
        OdbcText all("%");
        OdbcText kinds("TABLE,VIEW,MATVIEW,MATERIALIZED VIEW,FOREIGN TABLE,PARTITIONED TABLE");
        const auto rows = ask([&](SQLHSTMT handle) {
            return SQLTablesW(handle, nullptr, 0, hasSchemas() ? all.data() : nullptr, hasSchemas(),
                              all.data(), 1, kinds.data(), SQL_NTS);
        });
        RETURN_IF_FAILED(rows);
        std::vector<TableSummary> tables;
        for (const Row &row : *rows) {
            if (!isSystemSchema(row.text(Schema)))
                tables.push_back(
                    {{row.text(Schema), row.text(Name)},
                     replaced(lowered(row.text(TableType)), "matview", "materialized view"),
                     !contains(*searched, row.text(Schema)),
                     {},
                     row.text(TableRemarks)});
        }
        return tables;
    }

    // An estimate would take a call for each table.
    Result<> annotate(std::span<TableSummary>) override { return {}; }

    Result<std::vector<TableDescription>> describe(std::span<const TableSummary> tables) override
    {
        std::vector<TableDescription> descriptions;
        for (const TableSummary &summary : tables) {
            TableDescription &table = descriptions.emplace_back(TableDescription{summary});
            RETURN_IF_FAILED(addColumns(table));
            if (summary.kind == "view")
                continue;
            RETURN_IF_FAILED(addPrimaryKey(table));
            RETURN_IF_FAILED(addForeignKeys(table));
            RETURN_IF_FAILED(addIndexes(table));
        }
        return descriptions;
    }

    Result<std::vector<FunctionSummary>> functions() override
    {
        OdbcText all("%");
        const auto rows = ask([&](SQLHSTMT handle) {
            return SQLProceduresW(handle, nullptr, 0, hasSchemas() ? all.data() : nullptr,
                                  hasSchemas(), all.data(), 1);
        });
        RETURN_IF_FAILED(rows);
        std::vector<FunctionSummary> functions;
        for (const Row &row : *rows) {
            if (!isSystemSchema(row.text(Schema)))
                functions.push_back({.schema = row.text(Schema),
                                     .name = row.text(Name),
                                     .kind = row.integer(ProcedureType) == SQL_PT_FUNCTION
                                                 ? "function"
                                                 : "procedure",
                                     .comment = row.text(ProcedureRemarks)});
        }
        return functions;
    }

    Result<ServerFacts> serverFacts() override
    {
        return ServerFacts{m_connection.info(SQL_DBMS_NAME) + " " + m_connection.info(SQL_DBMS_VER),
                           m_connection.info(SQL_USER_NAME)};
    }

private:
    bool hasSchemas() const { return !m_connection.info(SQL_SCHEMA_TERM).empty(); }

    Result<std::vector<Row>> ask(const std::function<SQLRETURN(SQLHSTMT)> &function)
    {
        OdbcStatement statement(m_connection, m_limits);
        RowCollector collector;
        RETURN_IF_FAILED(statement.call(function));
        RETURN_IF_FAILED(statement.describe());
        RETURN_IF_FAILED(statement.fetchInto(collector));
        return std::move(collector.rows);
    }

    std::string asPattern(const std::string &name) const
    {
        const std::string escape = m_connection.info(SQL_SEARCH_PATTERN_ESCAPE);
        std::string pattern;
        // Drivers disagree on how to escape the escape, so a wildcard stands for it.
        for (const char c : name)
            pattern += contains(escape, c) ? "_" : (c == '_' || c == '%' ? escape : "") + c;
        return pattern;
    }

    Result<> addColumns(TableDescription &table)
    {
        const TableName &id = table.table.id;
        NameArgument schema(asPattern(id.schema));
        NameArgument name(asPattern(id.name));
        const auto rows = ask([&](SQLHSTMT handle) {
            return SQLColumnsW(handle, nullptr, 0, schema.data(), schema.size(), name.data(),
                               name.size(), nullptr, 0);
        });
        RETURN_IF_FAILED(rows);
        for (const Row &row : *rows) {
            if (TableName{row.text(Schema), row.text(Name)} == id)
                table.columns.push_back({.name = row.text(ColumnName),
                                         .type = declaredType(row),
                                         .isNullable = row.integer(Nullable) != SQL_NO_NULLS,
                                         .defaultValue = row.nullable(Default),
                                         .comment = row.text(Remarks)});
        }
        return {};
    }

    // For the functions that take a name as it is.
    template <typename Function>
    Result<std::vector<Row>> askAbout(const TableDescription &table, Function function)
    {
        NameArgument schema(table.table.id.schema);
        NameArgument name(table.table.id.name);
        return ask([&](SQLHSTMT handle) {
            return function(handle, nullptr, 0, schema.data(), schema.size(), name.data(),
                            name.size());
        });
    }

    Result<> addPrimaryKey(TableDescription &table)
    {
        auto rows = askAbout(table, SQLPrimaryKeysW);
        RETURN_IF_FAILED(rows);
        std::ranges::sort(*rows, {}, [](const Row &row) { return row.integer(KeyPlace); });
        for (const Row &row : *rows)
            table.primaryKey.push_back(row.text(KeyColumn));
        return {};
    }

    Result<> addForeignKeys(TableDescription &table)
    {
        auto rows = askAbout(table, [](SQLHSTMT handle, auto... source) {
            return SQLForeignKeysW(handle, nullptr, 0, nullptr, 0, nullptr, 0, source...);
        });
        RETURN_IF_FAILED(rows);
        // Two keys to one table come interleaved.
        std::multimap<std::string, Row> byKey;
        for (const Row &row : *rows)
            byKey.emplace(row.text(KeyName), row);
        for (const auto &[key, row] : byKey) {
            if (table.foreignKeys.empty() || row.integer(PairPlace) == 1)
                table.foreignKeys.push_back({.name = key,
                                             .target = {row.text(Schema), row.text(Name)},
                                             .onDelete = ruleName(row.integer(DeleteRule)),
                                             .onUpdate = ruleName(row.integer(UpdateRule))});
            table.foreignKeys.back().columns.push_back(row.text(SourceColumn));
            table.foreignKeys.back().targetColumns.push_back(row.text(TargetColumn));
        }
        return {};
    }

    Result<> addIndexes(TableDescription &table)
    {
        const auto rows = askAbout(table, [](auto... arguments) {
            return SQLStatisticsW(arguments..., SQL_INDEX_ALL, SQL_QUICK);
        });
        RETURN_IF_FAILED(rows);
        for (const Row &row : *rows) {
            if (row.integer(IndexType) == SQL_TABLE_STAT) {
                table.table.rowEstimate = row.integer(Cardinality);
                continue;
            }
            if (table.indexes.empty() || table.indexes.back().name != row.text(IndexName))
                table.indexes.push_back(
                    {row.text(IndexName), {}, !row.isTrue(NonUnique), row.text(Filter)});
            table.indexes.back().columns.push_back(row.text(IndexColumn));
        }
        return {};
    }

    OdbcConnection &m_connection;
    OdbcBackend &m_backend;
    Limits m_limits;
    std::function<void()> m_whenDone;
};

} // namespace

std::unique_ptr<Catalog> makeOdbcCatalog(OdbcConnection &connection, OdbcBackend &backend,
                                         const Limits &limits, std::function<void()> whenDone)
{
    return std::make_unique<OdbcCatalog>(connection, backend, limits, std::move(whenDone));
}

} // namespace countersign
