#include "mcp/settings/home.h"

#include <QDir>
#include <QLockFile>
#include <QStandardPaths>

namespace countersign {

Result<Home> Home::open(const QString &chosen)
{
    QString path = chosen.isEmpty() ? qEnvironmentVariable("COUNTERSIGN_HOME") : chosen;
    if (path.isEmpty())
        path =
            QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/countersign";
    // Clients' configuration files reach us without passing through a shell.
    if (path.startsWith("~/"))
        path.replace(0, 1, QDir::homePath());

    if (!QDir().mkpath(path + "/extensions")
        || !QFile::setPermissions(path, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner)) {
        return fail(Error::Code::Unavailable,
                    "The home folder {} cannot be created or made private. Choose one of your own "
                    "with --home.",
                    path.toStdString());
    }
    return Home(QDir(path).canonicalPath());
}

Result<std::shared_ptr<QLockFile>> Home::claim() const
{
    auto lock = std::make_shared<QLockFile>(lockFile());
    lock->setStaleLockTime(0);
    if (lock->tryLock(0))
        return lock;
    qint64 process = 0;
    QString program;
    if (!lock->getLockInfo(&process, nullptr, &program))
        return fail(Error::Code::Unavailable, "The home folder {} cannot be written to.",
                    m_path.toStdString());
    return fail(
        Error::Code::Refused,
        "{} (process {}) is already serving {}. Quit it, or choose another folder with --home.",
        program.toStdString(), process, m_path.toStdString());
}

std::optional<qint64> Home::lastClaimant() const
{
    qint64 process = 0;
    if (!QLockFile(lockFile()).getLockInfo(&process, nullptr, nullptr))
        return std::nullopt;
    return process;
}

} // namespace countersign
