#pragma once

#include "mcp/preview/changes.h"
#include "mcp/sql/dml.h"

namespace countersign {

// One statement, parsed and set against its table. It points into the statement's text.
class WriteAnalysis {
public:
    [[nodiscard]] static Result<std::unique_ptr<WriteAnalysis>> of(Workbench &bench,
                                                                   const sql::Admitted &statement);
    WriteAnalysis(sql::Dialect dialect, sql::TokenList tokenList, sql::Dml clauses);

    // Fails if its text alone keeps its rows from being told. What follows needs this first.
    [[nodiscard]] Result<> screen(Workbench &bench, const std::vector<sql::Value> &params);

    [[nodiscard]] Stability stabilityOf(sql::Span span) const;
    [[nodiscard]] Events events() const;
    [[nodiscard]] bool isPlainInsert() const;
    // Whether it names the column of its table there, other than through another table.
    [[nodiscard]] bool mentions(sql::Span span, size_t column) const;
    // Those that may stand for a table which it reads. Its own counts only if it is named again.
    [[nodiscard]] const std::vector<std::string> &namesRead() const { return m_namesRead; }
    [[nodiscard]] bool mayRead(const TableFacts &other) const;
    // The name by which its expressions know the table, in SQL.
    [[nodiscard]] std::string alias(const Workbench &bench) const;

    const sql::Dialect dialect;
    const sql::TokenList tokens;
    const sql::Dml dml;
    sql::Excerpts excerpts;
    sql::Dml::Table target;
    const TableFacts *table = nullptr;
    ColumnList assigned;         // For each assignment.
    std::string writingFunction; // One that it calls, and that may change other rows.

private:
    Result<> findTarget(Workbench &bench);
    [[nodiscard]] bool mayConcernReferrers() const;
    void findNamesRead();
    Result<> rateTokens(Workbench &bench, const std::vector<sql::Value> &params);
    Result<> screenSelection() const;
    Result<> screenAssignmentOrder() const;
    Result<> screenOwnSubqueries(Workbench &bench) const;

    std::vector<std::string> m_namesRead;
    std::vector<Stability> m_stability; // For each token.
};

} // namespace countersign
