#pragma once

#include "mcp/preview/datum.h"
#include "mcp/preview/table_facts.h"
#include "mcp/sql/statement.h"

#include <map>
#include <memory>

namespace countersign {

class Workbench;

// In rising order of how little can be told in advance.
enum class Stability {
    Stable,
    Clock,    // It follows the time, and evaluating it does no harm.
    Volatile, // Never evaluated before approval.
    MayWrite,
};

// What previews and undo must know of one engine. Its SQL may hold the workbench's marks.
class EngineRules {
public:
    // The value that a column stores when it is given an expression.
    struct Conversion {
        std::string value;
        std::string isExact; // A condition; empty if it always holds.
        std::string asGiven; // For where it does not.
    };

    struct Spelling {
        char nameQuote = '"';
        std::string_view insertOverride;  // Lets an INSERT give every column its value.
        std::string_view beforeUndo;      // A statement.
        std::string_view runDeferred;     // A statement that fires deferred triggers.
        std::string_view countAllChanges; // A query: the rows changed so far, by cascades too.
        std::string_view rowPrefix;       // Before each row of a VALUES query.
        bool hasReturning = true;
    };

    virtual ~EngineRules() = default;

    [[nodiscard]] virtual Spelling spelling() const = 0;
    // A name without a schema is looked up as the engine would.
    [[nodiscard]] virtual Result<TableFacts> describe(Workbench &bench, const TableName &name) = 0;
    // For a table that describe() gave with `lacksReferrers`.
    [[nodiscard]] virtual Result<> findReferrers(Workbench &, TableFacts &) const { return {}; }
    // By names in lower case. Those left out are stable.
    [[nodiscard]] virtual Result<std::map<std::string, Stability>>
    unstableFunctions(Workbench &bench, std::span<const std::string> names) const = 0;
    [[nodiscard]] virtual Result<bool> hasView(Workbench &bench,
                                               std::span<const std::string> names) const = 0;

    // Reads a column so that literal() can write it back.
    [[nodiscard]] virtual std::string exact(std::string reference, const ColumnFacts &) const
    {
        return reference;
    }
    [[nodiscard]] virtual std::string literal(Workbench &bench, const Datum &value,
                                              const ColumnFacts &column) const = 0;
    [[nodiscard]] virtual bool canWriteBack(const Datum &, const ColumnFacts &) const
    {
        return true;
    }
    // Gives values for one column one type, so that they do not convert each other in a list.
    [[nodiscard]] virtual std::string carrier(std::string expression, const ColumnFacts &) const
    {
        return expression;
    }
    [[nodiscard]] virtual Conversion conversion(const std::string &expression,
                                                const ColumnFacts &column) const = 0;
    // Whether a counter takes the place of this value in an INSERT.
    [[nodiscard]] virtual bool asksForCounter(const Datum &value) const = 0;
    [[nodiscard]] virtual std::string lockClause(const TableFacts &table,
                                                 std::string_view alias) const = 0;
};

[[nodiscard]] std::unique_ptr<EngineRules> makeSqliteRules();
[[nodiscard]] std::unique_ptr<EngineRules> makePostgreSqlRules();
[[nodiscard]] std::unique_ptr<EngineRules> makeMySqlRules();

} // namespace countersign
