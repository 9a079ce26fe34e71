#include "app/desktop_launch.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QProcess>
#include <QSettings>
#include <QThread>

namespace countersign {
namespace {

constexpr const char *desktopVariables[] = {
    "DISPLAY",         "XAUTHORITY",          "WAYLAND_DISPLAY",
    "XDG_RUNTIME_DIR", "XDG_CURRENT_DESKTOP", "DBUS_SESSION_BUS_ADDRESS",
    "SSH_AUTH_SOCK"};

bool hasDisplay(const QProcessEnvironment &environment)
{
    return !environment.value("DISPLAY").isEmpty()
           || !environment.value("WAYLAND_DISPLAY").isEmpty();
}

QProcessEnvironment desktopEnvironment(const Home &home)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    const QSettings remembered(home.desktopEnvironmentFile(), QSettings::IniFormat);
    for (const char *name : desktopVariables) {
        if (!environment.contains(name) && remembered.contains(name))
            environment.insert(name, remembered.value(name).toString());
    }
    return environment;
}

} // namespace

void rememberDesktopEnvironment(const Home &home)
{
    QSettings remembered(home.desktopEnvironmentFile(), QSettings::IniFormat);
    remembered.clear();
    for (const char *name : desktopVariables) {
        if (qEnvironmentVariableIsSet(name))
            remembered.setValue(name, qEnvironmentVariable(name));
    }
}

Descriptor waitForServer(const Home &home, std::chrono::seconds patience)
{
    for (const QDeadlineTimer deadline(patience); !deadline.hasExpired(); QThread::msleep(20)) {
        if (Descriptor socket = connectToLocalSocket(home.socketFile()))
            return socket;
    }
    return Descriptor();
}

Result<Descriptor> connectOrLaunch(const Home &home)
{
    if (Descriptor socket = connectToLocalSocket(home.socketFile()))
        return socket;

    QProcess app;
    app.setProgram(QCoreApplication::applicationDirPath() + "/countersign");
    app.setArguments({"--home", home.path()});
    app.setProcessEnvironment(desktopEnvironment(home));
    // The app outlives this client, and must not keep its pipes open.
    app.setStandardInputFile(QProcess::nullDevice());
    app.setStandardOutputFile(QProcess::nullDevice());
    app.setStandardErrorFile(QProcess::nullDevice());
    if (!hasDisplay(app.processEnvironment())) {
        return fail(Error::Code::Unavailable,
                    "Countersign is not running, and there is no display to open it on. "
                    "Start the app, or use `countersign-mcp serve --stdio`.");
    }
    if (!app.startDetached())
        return fail(Error::Code::Unavailable,
                    "Countersign is not running, and {} cannot be started.",
                    app.program().toStdString());

    if (Descriptor socket = waitForServer(home, std::chrono::seconds(15)))
        return socket;
    return fail(Error::Code::Unavailable,
                "Countersign did not start. Run `countersign` in a terminal to see why.");
}

} // namespace countersign
