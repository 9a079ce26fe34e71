#pragma once

#include "mcp/gate/database_access.h"

namespace countersign {

// DatabaseAccess::inspect() for an inspection that has a result.
template <typename Produce>
[[nodiscard]] auto fromCatalog(DatabaseAccess &database, const CallContext &call,
                               std::string_view connection, Produce produce)
{
    std::invoke_result_t<Produce, Catalog &, const ConnectionSettings &> result;
    const Result<> inspected = database.inspect(
        call, connection, [&](Catalog &catalog, const ConnectionSettings &settings) -> Result<> {
            result = produce(catalog, settings);
            RETURN_IF_FAILED(result);
            return {};
        });
    if (!inspected)
        result = fail(inspected.error());
    return result;
}

// Those that a bare name finds come first.
[[nodiscard]] Result<std::vector<TableSummary>> sortedTables(Catalog &catalog,
                                                             std::string_view pattern = {});
[[nodiscard]] Result<TableDescription> describeOne(Catalog &catalog, const TableSummary &table);

struct ListRequest {
    std::string_view connection;
    std::string_view pattern;
    std::string_view cursor;
};

// Each of these returns the JSON text of its reply.
[[nodiscard]] Result<std::string> listConnections(const DatabaseAccess &database,
                                                  const CallContext &call);
[[nodiscard]] Result<std::string> listTables(DatabaseAccess &database, const CallContext &call,
                                             const ListRequest &request);
[[nodiscard]] Result<std::string> listFunctions(DatabaseAccess &database, const CallContext &call,
                                                const ListRequest &request);
[[nodiscard]] Result<std::string> describeTable(DatabaseAccess &database, const CallContext &call,
                                                std::string_view connection,
                                                std::string_view table);
// As many tables as fit the connection's max_result_bytes.
[[nodiscard]] Result<std::string> outlineSchema(DatabaseAccess &database, const CallContext &call,
                                                std::string_view connection);

} // namespace countersign
