#pragma once

#include "mcp/gate/database_access.h"

// Each returns the JSON text of its reply.
namespace countersign {

struct ListRequest {
    std::string_view connection;
    std::string_view pattern;
    std::string_view cursor;
};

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
