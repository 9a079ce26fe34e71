#include "mcp/database/session.h"

namespace countersign {

Result<long long> Session::runOwn(const sql::Admitted &statement, RowSink &sink,
                                  const Limits &limits)
{
    if (statement.effect == sql::Effect::Write)
        return write(statement, sink, limits);
    return read(statement, sink, limits).map([] { return 0LL; });
}

Result<std::vector<Row>> Session::collect(std::string text, std::vector<sql::Value> params,
                                          const Limits &limits)
{
    RowCollector collector;
    RETURN_IF_FAILED(read({std::move(text), std::move(params)}, collector, limits));
    return std::move(collector.rows);
}

} // namespace countersign
