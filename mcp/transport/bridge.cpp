#include "mcp/transport/bridge.h"

#include "mcp/protocol/message.h"

#include <nlohmann/json.hpp>

#include <iostream>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace countersign {

Greeting Greeting::parse(std::string_view line)
{
    const Json json = parseJson(line).value_or(Json());
    return {std::string(stringMember(json, "token")), member(json, "show") == true};
}

std::string Greeting::toLine() const
{
    return JsonObjectText().string("token", token).boolean("show", asksToShowWindow).finish()
           + "\n";
}

bool askToShowWindow(const Descriptor &socket)
{
    writeAll(socket.get(), Greeting{.asksToShowWindow = true}.toLine());
    ::shutdown(socket.get(), SHUT_WR);
    pollfd readable{.fd = socket.get(), .events = POLLIN};
    char answer = 0;
    return ::poll(&readable, 1, 5000) > 0 && ::read(socket.get(), &answer, 1) == 1;
}

void refuseFirstRequest(const std::string &why)
{
    pollfd readable{.fd = STDIN_FILENO, .events = POLLIN};
    std::string line;
    if (::poll(&readable, 1, 1000) <= 0 || !std::getline(std::cin, line))
        return;
    const std::string id = idJsonOf(parseJson(line).value_or(Json()));
    writeAll(STDOUT_FILENO, errorMessage(id, {RpcError::Internal, why}) + "\n");
}

} // namespace countersign
