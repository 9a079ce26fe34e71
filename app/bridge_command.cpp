#include "app/command_line.h"
#include "app/commands.h"
#include "app/desktop_launch.h"
#include "mcp/transport/bridge.h"

#include <csignal>

namespace countersign {
namespace {

Result<Descriptor> connectWithToken(const Home &home)
{
    const std::string token = qgetenv("COUNTERSIGN_TOKEN").trimmed().toStdString();
    if (token.empty())
        return fail(Error::Code::Refused,
                    "COUNTERSIGN_TOKEN is not set. Create a token on Countersign's Start page.");
    Result<Descriptor> socket = connectOrLaunch(home);
    if (socket)
        writeAll(socket->get(), Greeting{token}.toLine());
    return socket;
}

} // namespace

int runBridge(const Home &home)
{
    std::signal(SIGPIPE, SIG_IGN);
    const Result<Descriptor> socket = connectWithToken(home);
    if (!socket) {
        const int code = reportFailure(socket.error());
        refuseFirstRequest(socket.error().message);
        return code;
    }
    return bridgeStandardStreams(*socket)
               ? 0
               : reportFailure({Error::Code::Disconnected, "Countersign has quit."});
}

} // namespace countersign
