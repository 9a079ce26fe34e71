#include "mcp/database/sqlite/sqlite_authorizer.h"

#include "mcp/base/text.h"
#include "mcp/sql/sqlite_rules.h"

#include <sqlite3.h>

namespace countersign {
namespace {

// Virtual tables prepare such writes when they are first used, and run none of them for a read.
bool isPreparedByVirtualTable(std::string_view table)
{
    return table == "sqlite_master" || table.ends_with("_node") || table.ends_with("_rowid")
           || table.ends_with("_parent");
}

} // namespace

int SqliteAuthorizer::decide(void *self, int action, const char *first, const char *second,
                             const char *, const char *)
{
    auto &authorizer = *static_cast<SqliteAuthorizer *>(self);
    const auto denyUnless = [&authorizer](bool isAllowed, const char *what, const char *name = "") {
        if (!isAllowed)
            authorizer.denied = std::string(what) + name;
        return isAllowed ? SQLITE_OK : SQLITE_DENY;
    };
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
        return SQLITE_OK;
    case SQLITE_FUNCTION:
        return denyUnless(!sql::isRefusedSqliteFunction(lowered(second)), "call ", second);
    case SQLITE_PRAGMA:
        return denyUnless(sql::isReadingPragma(lowered(first), second != nullptr), "run PRAGMA ",
                          first);
    case SQLITE_INSERT:
    case SQLITE_UPDATE:
    case SQLITE_DELETE:
        return denyUnless(authorizer.allowed != Allow::Reads || isPreparedByVirtualTable(first),
                          "write to ", first);
    case SQLITE_TRANSACTION:
        return denyUnless(authorizer.allowed == Allow::Transactions, "begin or end a transaction");
    default:
        return denyUnless(false, "change the schema or the connection");
    }
}

} // namespace countersign
