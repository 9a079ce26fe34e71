#pragma once

#include "mcp/access/caller.h"

#include <atomic>
#include <functional>
#include <memory>
#include <stop_token>

namespace countersign {

class Answerer;

// What every layer may know of the call that it is serving.
struct CallContext {
    std::shared_ptr<const Caller> caller;
    std::string endpoint;  // The one connection that /mcp/NAME is for; else empty.
    std::string transport; // "http", "stdio" or "window".
    std::string operation; // The tool's name, or the resource's URI.
    std::stop_token cancellation;
    std::string dsnArgument; // A tool's index_dsn, which takes the place of a connection.

    // Both do nothing unless the client asked for them.
    std::function<void(double progress, std::optional<double> total, std::string_view message)>
        reportProgress;
    std::function<void(std::string_view level, std::string_view message)> log;

    // Set by whoever writes the call's audit entry, so that it gets no second one.
    std::shared_ptr<std::atomic<bool>> isAudited = std::make_shared<std::atomic<bool>>(false);

    // The way to ask the client something. Empty for a call that has no client.
    std::weak_ptr<Answerer> answerer;
};

} // namespace countersign
