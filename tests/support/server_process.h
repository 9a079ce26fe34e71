#pragma once

#include <QProcess>

#include <csignal>

// Throwaway servers. They run as "nobody" when we are root, since databases refuse to run as root.
// Any failure here ends the test run.
namespace countersign::testing {

// A port on 127.0.0.1 that nothing listens on.
[[nodiscard]] int freePort();

// Makes a file, or a folder with all that it holds, the servers' own.
void giveToServerUser(const QString &path);

enum class RunAs { ServerUser, Ourselves };

// Runs a set-up command to its end, and gives its standard output.
QByteArray runCommand(const QString &program, const QStringList &arguments,
                      RunAs user = RunAs::ServerUser);

// A child that ends with this object, or with the test if that crashes. Use it on the main thread.
class ServerProcess {
public:
    // Its output is appended to `logFile`. `stopSignal` must end its own children too.
    ServerProcess(const QString &program, const QStringList &arguments, QString logFile,
                  int stopSignal = SIGKILL, RunAs user = RunAs::ServerUser);
    ~ServerProcess();

    void waitUntil(const std::function<bool()> &isReady);
    void waitUntilListening(int port);

private:
    QProcess m_process;
    QString m_logFile;
    int m_stopSignal;
};

} // namespace countersign::testing
