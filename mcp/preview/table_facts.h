#pragma once

#include "mcp/database/catalog.h"
#include "mcp/database/rows.h"

namespace countersign {

using ColumnList = std::vector<size_t>; // Indexes into a table's columns.

struct ColumnFacts {
    enum class Filling { Given, Counter, Generated };

    std::string name;
    std::string type;      // As declared.
    std::string plainType; // Without its length. On SQLite, the affinity.
    std::string collation;
    long long length = 0;
    std::string defaultValue; // An expression.
    Filling filling = Filling::Given;
    bool isNullable = true;
    bool isTextual = false;
    bool isListed = true; // An INSERT that names no columns fills it.
    bool isSetOnUpdate = false;
    bool takesUpdates = true;
    bool mayBeReferredTo = true;

    [[nodiscard]] bool isGenerated() const { return filling == Filling::Generated; }
};

struct UniqueKey {
    std::string name;
    ColumnList columns;
    std::vector<std::string> collations; // Where the key has its own.
    bool isPlain = true;                 // Whole columns, and every row.
};

// A foreign key, seen from the table that it refers to.
struct Referrer {
    enum class Action { Restrict, Cascade, SetNull, SetDefault };

    TableName table;
    std::vector<std::string> columns;
    std::vector<std::string> clearedOnDelete; // Of `columns`.
    ColumnList parentColumns;
    Action onDelete = Action::Restrict;
    Action onUpdate = Action::Restrict;
};

struct TriggerFacts {
    std::string name;
    bool onInsert = false;
    bool onUpdate = false;
    bool onDelete = false;
    bool isConditional = false;
    std::vector<std::string> columns; // Of UPDATE OF.
};

// What decides which rows a write to a table changes, as far as this account can see.
struct TableFacts {
    TableName id;
    std::string title;   // For people.
    std::string sqlName; // Qualified and quoted.
    bool foldsNames = true;
    std::vector<ColumnFacts> columns;
    ColumnList key;                       // Empty if nothing declared tells its rows apart.
    std::vector<std::string> rowIdentity; // SQL names that do so within one query.
    std::vector<UniqueKey> uniqueKeys;    // The primary key first.
    std::vector<Referrer> referrers;
    bool lacksReferrers = false; // They have yet to be searched for: see Workbench::tableAlone().
    std::vector<TriggerFacts> triggers;

    // Each is empty, or a sentence.
    std::string whyOpaque;          // No write to it can be previewed.
    std::string whyConflictsOpaque; // No INSERT or UPDATE can.
    std::string whyUnreadable;      // A SELECT may not show the rows that a write meets or leaves.
    std::string whyReferrersUnknown;
    std::string whyNoUndo;
    std::string functionOfDefault; // One that may change other rows.
    bool hidesRows = false;        // From this account, though not from foreign and unique keys.
    bool isTransactional = true;
    bool isPartitioned = false;
    bool mayInsert = true;
    bool mayUpdate = true;
    bool mayDelete = true;

    [[nodiscard]] std::optional<size_t> column(std::string_view name) const;
    [[nodiscard]] Result<ColumnList> columnsNamed(std::span<const std::string> names) const;
    [[nodiscard]] bool mayBeReferredTo(const ColumnList &list) const; // Any of them.

    // A row for each column of each key: key, is plain, column, collation.
    void addUniqueKeys(std::span<const Row> rows);
    // A row for each column of each foreign key: key, schema, table, column, our column, on delete,
    // on update, whether a delete clears the column.
    void addReferrers(std::span<const Row> rows);
};

[[nodiscard]] ColumnList allColumns(const TableFacts &table);

} // namespace countersign
