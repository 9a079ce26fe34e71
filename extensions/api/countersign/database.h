#pragma once

#include <nlohmann/json.hpp>

#include <chrono>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

namespace countersign::sdk {

using Json = nlohmann::json;
using Params = std::vector<Json>; // One for each ? in the SQL.

// Thrown out of a handler, it becomes the tool's error, as any other exception does.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
    ~Error() override;
};

// Results have the form {"success": true, "columns": […], "rows": [[…]], "row_count": 1}.
// Every failure throws Error, and rolls the whole transaction back. So does the end of the call.
class Transaction {
public:
    virtual ~Transaction();

    // Uses up the call's approval. If there is none, and no grant db:write:unattended, asks the
    // person on the extension's behalf. Throws after a denial.
    virtual void begin() = 0;
    // Sees the transaction's own writes.
    virtual Json query(const std::string &sql, const Params &params = {}) = 0;
    // INSERT, UPDATE, DELETE and their kin; row_count is the number of rows affected.
    virtual Json write(const std::string &sql, const Params &params = {}) = 0;
    virtual Json commit() = 0;
    virtual Json rollback() = 0;
};

// The database that the call is for, through the same gate as the built-in tools.
class DatabaseAccess {
public:
    static constexpr std::chrono::seconds defaultWatchdog{300};

    virtual ~DatabaseAccess();

    // "sqlite", "postgresql", "mysql" or "odbc". Throws if the caller has no such connection.
    [[nodiscard]] virtual std::string dbms() = 0;

    // One read, capped by max_rows alone. A failure is a result: {"success": false, "error": "…"}.
    [[nodiscard]] virtual Json query(const std::string &sql, const Params &params = {}) = 0;

    // The only way to write. Not begun yet; once begun, it is rolled back after `timeout`.
    [[nodiscard]] virtual std::shared_ptr<Transaction>
    transaction(std::chrono::seconds timeout = defaultWatchdog) = 0;

    // Begins, runs `body` and commits. If `body` throws, rolls back.
    void inTransaction(const std::function<void(Transaction &)> &body,
                       std::chrono::seconds timeout = defaultWatchdog);
};

} // namespace countersign::sdk
