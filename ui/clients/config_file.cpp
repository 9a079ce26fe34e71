#include "ui/clients/config_file.h"

#include "mcp/base/text.h"
#include "ui/widgets/phrases.h"

#include <QDateTime>
#include <QDir>
#include <QSaveFile>
#include <QTemporaryFile>

namespace countersign::ui {
namespace {

// Claude Code keeps its history in the same file.
constexpr qint64 maxConfigBytes = 64 << 20;

// The bytes as they are, which readTextFile() would not give. An error is a clause about "it".
Result<std::optional<std::string>> readConfig(const QString &path)
{
    const QFileInfo info(path);
    if (!info.exists() && !info.isSymLink())
        return std::nullopt;
    if (!info.isFile())
        return fail(Error::Code::Invalid, "it is not a regular file, or a link to one");
    if (info.size() > maxConfigBytes)
        return fail(Error::Code::Invalid, "it is larger than 64 MiB");
    if (!info.permission(QFile::WriteOwner))
        return fail(Error::Code::Refused, "it is read-only");
    QFile file(path);
    const QByteArray bytes = file.open(QFile::ReadOnly) ? file.readAll() : QByteArray();
    if (file.error() != QFile::NoError)
        return fail(Error::Code::Unavailable, "it cannot be read: {}",
                    file.errorString().toStdString());
    if (!isValidUtf8({bytes.data(), size_t(bytes.size())}))
        return fail(Error::Code::Invalid, "it is not saved as UTF-8");
    return bytes.toStdString();
}

// Those that exist, from the nearest to the root, with links followed.
QStringList foldersAround(const QString &path)
{
    QFileInfo nearest(path);
    while (!nearest.exists())
        nearest = QFileInfo(nearest.absolutePath());
    QDir folder(nearest.isDir() ? nearest.canonicalFilePath() : nearest.canonicalPath());
    QStringList folders{folder.path()};
    while (!folder.isRoot() && folder.cdUp())
        folders.append(folder.path());
    return folders;
}

std::vector<std::string> exposureOf(const QString &path)
{
    std::vector<std::string> warnings;
    bool isOpenToAll = QFileInfo(path).permission(QFile::ReadOther);
    for (const QString &folder : foldersAround(path)) {
        isOpenToAll = isOpenToAll && QFileInfo(folder).permission(QFile::ExeOther);
        if (warnings.empty() && QFileInfo::exists(folder + "/.git")) {
            warnings.push_back(
                fmt::format("The file lies in the Git repository {}. Do not commit the token.",
                            shortPath(folder).toStdString()));
        }
    }
    if (isOpenToAll)
        warnings.emplace_back("Other users of this computer can read the file, and so the token.");
    return warnings;
}

Error leftAlone(const QString &path, const Error &why)
{
    return {why.code, fmt::format("{} is left as it is, because {}.", shortPath(path).toStdString(),
                                  why.message)};
}

// Not beside the file, which may be in a repository and hold other servers' secrets.
Result<QString> backUp(const ClientApp &app, const std::string &bytes, const QString &folder)
{
    QTemporaryFile copy(folder + '/' + app.name.toLower().replace(' ', '-')
                        + QDateTime::currentDateTime().toString("-yyyyMMdd-HHmmss") + "-XXXXXX."
                        + QFileInfo(app.file).suffix());
    QDir().mkpath(folder);
    if (!copy.open() || copy.write(bytes.data(), qint64(bytes.size())) < 0 || !copy.flush())
        return fail(Error::Code::Unavailable, "it cannot be backed up: {}",
                    copy.errorString().toStdString());
    copy.setAutoRemove(false);
    return copy.fileName();
}

// Through any link, and keeping the file's mode.
Result<> replaceConfig(const QString &path, const ConfigChange::Plan &plan)
{
    QDir().mkpath(QFileInfo(path).absolutePath());
    QSaveFile file(path);
    const bool isWritten =
        file.open(QFile::WriteOnly)
        && (plan.before || file.setPermissions(QFile::ReadOwner | QFile::WriteOwner))
        && file.write(plan.edit.text.data(), qint64(plan.edit.text.size())) >= 0;
    if (const auto now = readConfig(path); isWritten && (!now || *now != plan.before))
        return fail(Error::Code::Conflict, "another program is writing to it. Try again");
    if (!isWritten || !file.commit())
        return fail(Error::Code::Unavailable, "it cannot be saved: {}",
                    file.errorString().toStdString());
    return {};
}

} // namespace

Result<ConfigChange::Plan> ConfigChange::plan() const
{
    const auto planFor = [this](std::optional<std::string> &&before) -> Result<Plan> {
        const std::string_view text = before ? *before : std::string_view();
        const std::string_view mark = text.starts_with(byteOrderMark) ? byteOrderMark : "";
        Result<ConfigEdit> edit = app.edit(text.substr(mark.size()), server, token);
        RETURN_IF_FAILED(edit);
        edit->text.insert(0, mark);
        return Plan{std::move(before), std::move(*edit), exposureOf(app.file)};
    };
    return readConfig(app.file).and_then(planFor).map_error(std::bind_front(leftAlone, app.file));
}

Result<QString> ConfigChange::apply(const Plan &shown, const QString &backupFolder) const
{
    const Result<Plan> now = plan();
    RETURN_IF_FAILED(now);
    if (now->edit.removed != shown.edit.removed || now->warnings != shown.warnings)
        return fail(leftAlone(app.file, {Error::Code::Conflict,
                                         "it has changed meanwhile. Look at the change again"}));
    const Result<QString> backup =
        now->before ? backUp(app, *now->before, backupFolder) : QString();
    const Result<> replacedFile = backup ? replaceConfig(app.file, *now) : fail(backup.error());
    if (!replacedFile)
        return fail(leftAlone(app.file, replacedFile.error()));
    return *backup;
}

} // namespace countersign::ui
