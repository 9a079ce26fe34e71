#include "mcp/transport/bridge.h"

#include "mcp/protocol/message.h"

#include <nlohmann/json.hpp>

#include <iostream>
#include <poll.h>
#include <sys/socket.h>
#include <thread>
#include <unistd.h>

namespace countersign {
namespace {

void copyUntilEnd(int from, int to)
{
    std::vector<char> buffer(64 << 10);
    for (;;) {
        const ssize_t size = ::read(from, buffer.data(), buffer.size());
        pollfd readable{.fd = from, .events = POLLIN};
        if (size < 0 && (errno == EAGAIN || errno == EINTR))
            ::poll(&readable, 1, -1);
        else if (size <= 0 || !writeAll(to, {buffer.data(), size_t(size)}))
            return;
    }
}

} // namespace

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

bool bridgeStandardStreams(const Descriptor &socket)
{
    const auto inputHasEnded = std::make_shared<std::atomic<bool>>(false);
    // Detached: nothing can wake a read on standard input, and the process is about to end.
    std::thread([descriptor = socket.get(), inputHasEnded] {
        copyUntilEnd(STDIN_FILENO, descriptor);
        *inputHasEnded = true;
        ::shutdown(descriptor, SHUT_WR);
    }).detach();
    copyUntilEnd(socket.get(), STDOUT_FILENO);
    return *inputHasEnded;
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
