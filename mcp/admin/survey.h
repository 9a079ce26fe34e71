#pragma once

#include "mcp/database/session.h"
#include "mcp/sql/admin_statement.h"

namespace countersign {

// What the catalogue says of the objects that an admin statement reaches, and of who holds them.
struct Survey {
    struct Object {
        std::string name;
        std::string kind;
        std::optional<long long> rows;
        std::optional<long long> bytes;
        std::string reach; // How the statement gets to it. Empty for one that it names.
        bool goes = false; // It is dropped or emptied.
    };

    // Those that exist.
    std::vector<Object> objects;
    bool hasExactRows = false;
    std::vector<std::string> locks; // A sentence each.
};

// Each only reads. After a failure, `survey` keeps what was found until then.
[[nodiscard]] Result<> surveySqlite(Session &session, const sql::AdminStatement &statement,
                                    const Limits &limits, Survey &survey);
[[nodiscard]] Result<> surveyPostgreSql(Session &session, const sql::AdminStatement &statement,
                                        const Limits &limits, Survey &survey);
[[nodiscard]] Result<> surveyMySql(Session &session, const sql::AdminStatement &statement,
                                   const Limits &limits, Survey &survey);

} // namespace countersign
