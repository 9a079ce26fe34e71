#pragma once

#include "extensions/host/extension_host.h"
#include "tests/support/sqlite_database.h"
#include "tests/support/test_server.h"

namespace countersign::testing {

// A server with an extension host, on a SQLite table t that holds the id 1.
class ExtensionFixture {
public:
    // With `dsn`, on that database instead.
    explicit ExtensionFixture(const std::string &dsn = {});
    ~ExtensionFixture();

    // After a change to server.settings.
    void apply();
    // In place of those that were enabled.
    void enable(const std::string &module,
                std::vector<std::string> scopes = {"db:read", "db:write"},
                const Json &config = Json::object());
    // Writes it into the home's folder.
    void write(const QString &file, const QByteArray &content) const;

    [[nodiscard]] ExtensionStatus statusOf(const std::string &module) const;
    // Null if it is not listed.
    [[nodiscard]] Json listingOf(const std::string &tool) const;
    [[nodiscard]] ToolReply callApproved(const std::string &tool,
                                         const Json &arguments = Json::object());
    [[nodiscard]] Json resultOf(const std::string &method, const Json &params) const;
    // It waits for any lock, so it also shows that none is left.
    [[nodiscard]] std::string rowCount()
    {
        return database.run("BEGIN EXCLUSIVE; SELECT count(*) FROM t; COMMIT");
    }

    SqliteDatabase database;
    TestServer server;
    std::optional<ExtensionHost> host;
};

} // namespace countersign::testing
