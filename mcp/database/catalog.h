#pragma once

#include "mcp/base/result.h"

#include <optional>
#include <span>
#include <vector>

namespace countersign {

struct TableName {
    std::string schema; // Empty where the engine has none.
    std::string name;

    auto operator<=>(const TableName &) const = default;
};

struct TableSummary {
    TableName id;
    std::string kind;         // "table", "view", "materialized view", "partitioned table", …
    bool needsSchema = false; // The bare name does not find it.
    std::optional<long long> rowEstimate;
    std::string comment;
};

struct ColumnDescription {
    std::string name;
    std::string type; // As declared, with length and precision.
    bool isNullable = true;
    std::optional<std::string> defaultValue; // An expression.
    std::string generated; // How the engine fills it: "identity", "auto_increment", an expression.
    std::vector<std::string> enumLabels;
    std::string comment;
};

struct ForeignKey {
    std::string name;
    std::vector<std::string> columns;
    TableName target;
    std::vector<std::string> targetColumns; // Paired with `columns`.
    std::string onDelete;                   // "CASCADE", "NO ACTION", …
    std::string onUpdate;
};

struct Index {
    std::string name;
    std::vector<std::string> columns; // Names or expressions.
    bool isUnique = false;
    std::string condition; // Of a partial index.
};

struct NamedDefinition {
    std::string name;
    std::string definition;
};

struct TableDescription {
    TableSummary table;
    std::vector<ColumnDescription> columns;
    std::vector<std::string> primaryKey;
    std::vector<ForeignKey> foreignKeys;
    std::vector<Index> indexes;
    std::vector<NamedDefinition> checks;
    std::vector<NamedDefinition> triggers;
    std::string definition; // A view's query, or a partitioned table's key.
};

struct FunctionSummary {
    std::string schema;
    std::string name;
    std::string kind; // "function", "procedure", "aggregate", "window"
    std::string arguments;
    std::string returns;
    std::string comment;
};

struct ServerFacts {
    std::string version; // With the product's name: "PostgreSQL 15.8".
    std::string account;
    bool isSuperuser = false;
    bool hasFileAccess = false;      // May read or write the server's files.
    std::optional<bool> canWrite;    // On any table.
    std::optional<bool> isEncrypted; // Nothing where there is no network, or no way to tell.
};

// What a database holds. Callers search and page, so that each engine need not.
class Catalog {
public:
    virtual ~Catalog() = default;

    // Every table and view outside the engine's own schemas, in any order. Must be quick: leave
    // estimates, comments and the exact kind to annotate() where they cost time.
    [[nodiscard]] virtual Result<std::vector<TableSummary>> tables() = 0;
    [[nodiscard]] virtual Result<> annotate(std::span<TableSummary> tables) = 0;
    // One description for each of `tables`, in their order.
    [[nodiscard]] virtual Result<std::vector<TableDescription>>
    describe(std::span<const TableSummary> tables) = 0;
    [[nodiscard]] virtual Result<std::vector<FunctionSummary>> functions() = 0;
    [[nodiscard]] virtual Result<ServerFacts> serverFacts() = 0;
};

} // namespace countersign
