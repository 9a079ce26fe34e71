#pragma once

#include "mcp/database/dsn.h"
#include "mcp/database/work_limits.h"

#include <memory>
#include <mutex>

namespace countersign {

// A port on 127.0.0.1 that leads to a DSN's database, through the system's ssh. Thread-safe.
class SshTunnel {
public:
    struct Trouble {
        bool hasDropped = false;
        std::string refusal; // Why the SSH host did not pass a connection on.
    };

    explicit SshTunnel(Dsn dsn) : m_dsn(std::move(dsn)) {}

    // Starts ssh if it does not run, and waits until it listens.
    [[nodiscard]] Result<int> port(const Limits &limits);
    // For after a connection through the port has failed. Gives ssh a moment to tell.
    [[nodiscard]] Trouble trouble();

private:
    struct Run;

    Result<std::shared_ptr<Run>> liveRun();

    const Dsn m_dsn;
    std::mutex m_mutex;
    std::shared_ptr<Run> m_run;
};

} // namespace countersign
