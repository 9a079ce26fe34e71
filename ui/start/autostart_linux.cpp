#include "ui/start/autostart.h"

#include "mcp/base/text_file.h"

#include <QCoreApplication>
#include <QDir>
#include <QRegularExpression>
#include <QSaveFile>
#include <QStandardPaths>

namespace countersign::ui {
namespace {

QString autostartFile()
{
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation)
           + "/autostart/countersign.desktop";
}

// A desktop entry escapes twice: once for the command line, and once more as any value.
QString execArgument(QString text)
{
    text.replace(QRegularExpression(R"((["`$\\]))"), R"(\\1)").replace('%', "%%");
    return '"' + text.replace('\\', R"(\\)").replace('\n', R"(\n)") + '"';
}

QString execLine(const Home &home)
{
    return "Exec=" + execArgument(QCoreApplication::applicationFilePath()) + " --hidden --home "
           + execArgument(home.path());
}

} // namespace

bool startsAtLogin(const Home &home)
{
    const QStringList lines = readTextFile(autostartFile()).value_or(QString()).split('\n');
    // Desktops' own settings turn an entry off with one of these.
    return lines.contains(execLine(home)) && !lines.contains("Hidden=true")
           && !lines.contains("X-GNOME-Autostart-enabled=false");
}

Result<> setStartsAtLogin(const Home &home, bool isOn)
{
    const QString path = autostartFile();
    if (!isOn) {
        if (QFile file(path); file.exists() && !file.remove())
            return fail(Error::Code::Unavailable, "{} cannot be removed: {}.", path.toStdString(),
                        file.errorString().toStdString());
        return {};
    }

    const QString entry = "[Desktop Entry]\nType=Application\nName=Countersign\nIcon=countersign\n"
                          + execLine(home) + '\n';
    QDir().mkpath(QFileInfo(path).path());
    QSaveFile file(path);
    if (!file.open(QFile::WriteOnly) || file.write(entry.toUtf8()) < 0 || !file.commit())
        return fail(Error::Code::Unavailable, "{} cannot be written: {}.", path.toStdString(),
                    file.errorString().toStdString());
    return {};
}

} // namespace countersign::ui
