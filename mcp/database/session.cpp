#include "mcp/database/session.h"

namespace countersign {

Result<std::vector<Row>> Session::collect(std::string text, std::vector<sql::Value> params,
                                          const Limits &limits)
{
    RowCollector collector;
    RETURN_IF_FAILED(read({std::move(text), std::move(params)}, collector, limits));
    return std::move(collector.rows);
}

} // namespace countersign
