#pragma once

#include "tests/support/test_database.h"

#include <memory>

namespace countersign::testing {

// A server that is set up for impersonation as the manual says. The account "service" holds the
// roles "sales", which has the table deal, and "support", which has the table ticket. Each table
// has the columns id and body, and the row (1, 'first').
class RoleDatabase {
public:
    // "postgresql" or "mariadb"
    explicit RoleDatabase(const std::string &engine);

    [[nodiscard]] bool isPostgreSql() const { return m_isPostgreSql; }
    [[nodiscard]] std::string serviceDsn() const;
    [[nodiscard]] std::string superuserDsn() const { return m_server->dsn(); }
    // The SQL for the role that a statement runs as.
    [[nodiscard]] std::string currentRole() const
    {
        return m_isPostgreSql ? "current_user" : "CURRENT_ROLE()";
    }
    std::string run(const std::string &script) const { return m_server->run(script); }
    // Runs whichever script is for this engine.
    void run(const std::string &onPostgreSql, const std::string &onMariaDb) const
    {
        run(m_isPostgreSql ? onPostgreSql : onMariaDb);
    }

    // Back to how it began, with no other table, function or role.
    void reset() const;

private:
    const bool m_isPostgreSql;
    const std::unique_ptr<TestDatabase> m_server;
};

} // namespace countersign::testing
