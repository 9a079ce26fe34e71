#pragma once

#include "mcp/database/postgresql/postgresql_connect.h"

#include <functional>
#include <span>

namespace countersign {

// Sends several statements in one round trip, and stops them on the server when Limits say so.
class PostgreSqlPipeline {
public:
    struct Step {
        enum class Kind {
            Run,
            Prepare,
            Describe, // What the step before it prepared.
            Keep,     // Prepares the one statement that outlasts the next.
            RunKept,
            // The steps after it run even if one before it has failed. Their own failure is not
            // reported, and makes the connection unusable.
            ThenCleanUp,
        };

        std::string text;
        std::span<const sql::Value> params;
        // Gets each row as a result of its own, then a result without rows. False means that
        // nothing more is wanted, from this step or those after it.
        std::function<bool(PGresult *)> receive;
        Kind kind = Kind::Run;
        size_t prefixLength = 0; // Of our own words before the caller's, for error positions.
        bool isCheck = false;    // Gets its result whole, also when nothing more is wanted.

        // A check that puts the first value of its result, if there is one, in `value`.
        [[nodiscard]] static Step keeping(std::string query, std::string &value);
    };

    explicit PostgreSqlPipeline(PostgreSqlHandle handle);

    // Gives the first failure. On return the server has finished, or isUsable() is false.
    [[nodiscard]] Result<> run(std::span<const Step> steps, const Limits &limits);

    // For our own steps that must run though the call has been stopped.
    [[nodiscard]] Result<> cleanUp(std::span<const Step> steps);
    // Of the last failure that the server reported.
    [[nodiscard]] const std::string &lastSqlState() const { return m_lastSqlState; }

    [[nodiscard]] bool isUsable() const { return m_isUsable; }
    [[nodiscard]] bool isIdle() const { return PQtransactionStatus(handle()) == PQTRANS_IDLE; }
    void abandon() { m_isUsable = false; }
    // Looks, without waiting, for a farewell or the end of the stream.
    [[nodiscard]] bool isConnected();
    [[nodiscard]] PGconn *handle() const { return m_handle.get(); }

private:
    PostgreSqlHandle m_handle;
    std::string m_lastSqlState;
    bool m_isUsable = true;
};

} // namespace countersign
