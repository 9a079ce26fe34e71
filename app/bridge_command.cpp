#include "app/command_line.h"
#include "app/commands.h"
#include "app/desktop_launch.h"
#include "app/termination.h"
#include "mcp/transport/bridge.h"
#include "mcp/transport/relay.h"

#include <QCoreApplication>

#include <csignal>

namespace countersign {

int runBridge(const Home &home)
{
    std::signal(SIGPIPE, SIG_IGN);
    const std::string token = givenToken();
    Result<Descriptor> socket =
        token.empty() ? fail(Error::Code::Refused,
                             "COUNTERSIGN_TOKEN is not set. Create a token in Countersign.")
                      : connectOrLaunch(home);
    if (!socket) {
        const int code = reportFailure(socket.error());
        refuseFirstRequest(socket.error().message);
        return code;
    }
    EventLoop loop;
    relay(loop, takeStandardStreams(loop), std::move(*socket),
          {.token = token,
           .connect = [&home] { return connectToLocalSocket(home.socketFile()); },
           .connectOrLaunch = [&home] { return connectOrLaunch(home); },
           .onEnd = exitEventLoopSoon});
    return QCoreApplication::exec();
}

} // namespace countersign
