#pragma once

#include "mcp/sql/fragment.h"

namespace countersign::sql {

// The clauses of an INSERT, UPDATE or DELETE. Expressions are left as spans. Names are as the
// engine reads them: without quotes, and on PostgreSQL folded.
struct Dml {
    enum class Kind { Insert, Update, Delete };
    enum class OnConflict { Fail, Ignore, Update, Replace };

    struct Table {
        std::string schema;
        std::string name;
        std::string alias;
        bool isOnly = false;
    };

    struct Assignment {
        std::string qualifier;
        std::string column;
        Span value;
        // For (a, b) = (SELECT …): which of how many columns.
        size_t part = 0;
        size_t partCount = 0;
    };

    Kind kind = Kind::Insert;
    Span with; // With the word WITH.
    // The target. Only MySQL's joined UPDATE has several, of which its assignments choose.
    std::vector<Table> tables;
    Span references; // MySQL: every table, the target too. Elsewhere: FROM or USING.
    bool isJoined = false;
    // These two also for what an upsert does on a conflict.
    std::vector<Assignment> assignments;
    Span where;
    Span orderBy;
    Span limit;
    Span returning;

    std::optional<std::vector<std::string>> columns; // Nothing: those of the table.
    std::vector<std::vector<Span>> rows;
    Span query;                     // In place of `rows`.
    std::vector<Span> queryItems;   // If each stands alone for one column of `query`.
    std::optional<size_t> starItem; // The one of them, if any, that stands for several.
    OnConflict onConflict = OnConflict::Fail;
    bool skipsBadRows = false; // IGNORE does so for more than conflicts.
    std::vector<std::string> conflictColumns;
    std::string conflictConstraint;

    std::string obstacle; // Why its rows cannot be told in advance, though it is understood.
};

// For a statement that the engine has prepared. The message of a failure says what is not
// understood.
[[nodiscard]] Result<Dml> parseDml(Dialect dialect, const TokenList &tokens);

[[nodiscard]] std::string nameOf(Dialect dialect, const Token &token);

} // namespace countersign::sql
