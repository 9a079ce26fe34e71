#pragma once

#include "mcp/transport/local_socket_posix.h"

// The client's side of the local socket. Its first line is a greeting; all that follows is MCP.
namespace countersign {

struct Greeting {
    std::string token;
    bool asksToShowWindow = false; // From a second launch of the app.

    [[nodiscard]] static Greeting parse(std::string_view line);
    [[nodiscard]] std::string toLine() const;
};

// False if the server has no window: only one that has answers this greeting, with an empty line.
[[nodiscard]] bool askToShowWindow(const Descriptor &socket);

// Answers the first request on standard input with an error, which clients show where they hide
// stderr.
void refuseFirstRequest(const std::string &why);

} // namespace countersign
