#include "mcp/database/postgresql/postgresql_row_cap.h"

#include "mcp/database/postgresql/postgresql_statements.h"
#include "mcp/sql/postgresql_rules.h"

#include <utility>

namespace countersign::postgresql {

Cap capFor(const sql::Admitted &statement, const sql::TokenList &tokens, size_t rowsWanted)
{
    if (statement.verb == "SHOW" || statement.verb == "EXPLAIN" || !std::in_range<int>(rowsWanted)
        || sql::isSummaryOrWithin(tokens, rowsWanted))
        return Cap::NotNeeded;
    return sql::takesLimitAtItsEnd(tokens) ? Cap::Limit : Cap::Cursor;
}

std::vector<PostgreSqlPipeline::Step> cappedSteps(const sql::Admitted &statement, Cap cap,
                                                  size_t rowsWanted,
                                                  const std::function<bool(PGresult *)> &receive)
{
    // In quotes, it is a bigint without a cast to evaluate.
    if (cap != Cap::Cursor) {
        return {{cap == Cap::Limit ? fmt::format("{}\nLIMIT '{}'", statement.text, rowsWanted)
                                   : statement.text,
                 statement.params, receive}};
    }
    std::vector<PostgreSqlPipeline::Step> steps{
        {.text = std::string(declareCursor) + statement.text,
         .params = statement.params,
         .prefixLength = declareCursor.size()}};
    const size_t first = std::min(rowsWanted, firstBatchRows);
    for (const size_t rows : {first, rowsWanted - first}) {
        if (rows > 0)
            steps.push_back({fetchFromCursor(rows, statement.text), {}, receive});
    }
    return steps;
}

} // namespace countersign::postgresql
