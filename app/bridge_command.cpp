#include "app/command_line.h"
#include "app/commands.h"
#include "app/desktop_launch.h"
#include "mcp/transport/bridge.h"
#include "mcp/transport/relay.h"

#include <QCoreApplication>

#include <csignal>

namespace countersign {

int runBridge(const Home &home)
{
    std::signal(SIGPIPE, SIG_IGN);
    const std::string token = qgetenv("COUNTERSIGN_TOKEN").trimmed().toStdString();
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
           .onEnd = [] { QMetaObject::invokeMethod(qApp, "quit", Qt::QueuedConnection); }});
    return QCoreApplication::exec();
}

} // namespace countersign
