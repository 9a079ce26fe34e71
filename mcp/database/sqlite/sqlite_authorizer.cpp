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

// The others read files, or SQLite's own pages.
bool isSelfContainedModule(std::string_view module)
{
    constexpr std::string_view modules[] = {"fts3",      "fts4",  "fts5",
                                            "fts5vocab", "rtree", "rtree_i32"};
    return contains(modules, lowered(module));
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
    // VACUUM builds the new database in a nameless one that it attaches.
    const bool isVacuum = authorizer.allowed == Allow::Vacuum;
    const bool mayChangeSchema = authorizer.allowed == Allow::Schema || isVacuum;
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
    case SQLITE_SAVEPOINT:
    case SQLITE_TRANSACTION:
        return denyUnless(authorizer.allowed == Allow::Transactions || isVacuum,
                          "begin or end a transaction");
    case SQLITE_ATTACH:
        return denyUnless(isVacuum && first && *first == '\0', "attach a database");
    case SQLITE_CREATE_VTABLE:
        return denyUnless(mayChangeSchema && isSelfContainedModule(second), "use the module ",
                          second);
    case SQLITE_ALTER_TABLE:
    case SQLITE_ANALYZE:
    case SQLITE_CREATE_INDEX:
    case SQLITE_CREATE_TABLE:
    case SQLITE_CREATE_TRIGGER:
    case SQLITE_CREATE_VIEW:
    case SQLITE_DROP_INDEX:
    case SQLITE_DROP_TABLE:
    case SQLITE_DROP_TRIGGER:
    case SQLITE_DROP_VIEW:
    case SQLITE_DROP_VTABLE:
    case SQLITE_REINDEX:
        return denyUnless(mayChangeSchema, "change the schema");
    default:
        return denyUnless(false, "change the connection");
    }
}

} // namespace countersign
