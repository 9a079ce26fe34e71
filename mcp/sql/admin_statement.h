#pragma once

#include "mcp/sql/token_list.h"

#include <optional>

namespace countersign::sql {

// As the engine reads it. The schema is empty where the statement names none.
struct ObjectName {
    std::string schema;
    std::string name;

    [[nodiscard]] std::string shown() const { return schema.empty() ? name : schema + "." + name; }
};

// One DDL or maintenance statement on a known kind of object.
struct AdminStatement {
    Admitted admitted;
    std::string kind;                // "table", "materialized view", …
    std::vector<ObjectName> objects; // None where it is for the whole database.
    std::optional<ObjectName> table; // That an index or a trigger is on.

    // What an ALTER throws away: columns by name, and the rest in words, such as "partitions".
    std::vector<std::string> droppedColumns;
    std::vector<std::string> otherLosses;
    bool replacesData = false; // CREATE OR REPLACE of what holds data, which drops it first.
    bool cascades = false;
    bool sparesChildren = false; // Each table is named with ONLY.
    bool isConcurrent = false;
    bool rewrites = false; // VACUUM FULL

    [[nodiscard]] const std::string &verb() const { return admitted.verb; }
    [[nodiscard]] bool isRoutine() const { return kind == "function" || kind == "procedure"; }
    // It changes neither the schema nor any row.
    [[nodiscard]] bool isMaintenance() const;
    // It drops or empties the objects themselves, and not just parts of them.
    [[nodiscard]] bool removesObjects() const;
    [[nodiscard]] bool destroys() const
    {
        return removesObjects() || !droppedColumns.empty() || !otherLosses.empty();
    }
};

// Whether it starts as DDL or maintenance does, allowed or not.
[[nodiscard]] bool isAdminStatement(Dialect dialect, std::string_view text);
// Reads what it names, and refuses what no approval could allow. Leaves `admitted` to admitAdmin().
[[nodiscard]] Result<AdminStatement> classifyAdmin(Dialect dialect, const TokenList &tokens);

[[nodiscard]] tl::unexpected<Error> refuseAdminOverOdbc();

} // namespace countersign::sql
