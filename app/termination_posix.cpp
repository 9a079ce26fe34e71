#include "app/termination.h"

#include <QCoreApplication>
#include <QSocketNotifier>

#include <csignal>
#include <fcntl.h>
#include <unistd.h>

namespace countersign {

void exitEventLoopOnSignals()
{
    static int wakePipe[2];
    if (::pipe2(wakePipe, O_CLOEXEC | O_NONBLOCK) != 0)
        return;
    auto *notifier = new QSocketNotifier(wakePipe[0], QSocketNotifier::Read, qApp);
    QObject::connect(notifier, &QSocketNotifier::activated, qApp,
                     [] { QCoreApplication::exit(0); });

    struct sigaction action = {};
    action.sa_handler = [](int) { std::ignore = ::write(wakePipe[1], "", 1); };
    // A second signal ends a process that does not stop.
    action.sa_flags = SA_RESTART | SA_RESETHAND;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP})
        ::sigaction(signal, &action, nullptr);
}

void exitEventLoopSoon()
{
    QMetaObject::invokeMethod(qApp, "quit", Qt::QueuedConnection);
}

} // namespace countersign
