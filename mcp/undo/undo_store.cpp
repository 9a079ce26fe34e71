#include "mcp/undo/undo_store.h"

#include "mcp/base/text.h"

#include <QDateTime>
#include <QDir>
#include <QSaveFile>

namespace countersign {
namespace {

constexpr auto userAlone = QFile::ReadOwner | QFile::WriteOwner;

bool isCurrent(const QFileInfo &file)
{
    return file.isFile()
           && file.lastModified().addDays(undoLifetime.count()) > QDateTime::currentDateTime();
}

} // namespace

Result<> UndoStore::save(const std::string &id, std::string_view record)
{
    QDir().mkdir(m_folder, userAlone | QFile::ExeOwner);
    QSaveFile file(fileOf(id));
    if (file.open(QFile::WriteOnly) && file.setPermissions(userAlone)
        && file.write(record.data(), qint64(record.size())) >= 0 && file.commit())
        return {};
    return fail(Error::Code::Unavailable, "The undo record cannot be saved in {}: {}.",
                m_folder.toStdString(), file.errorString().toStdString());
}

Result<std::string> UndoStore::load(const std::string &id) const
{
    QFile file(fileOf(id));
    if (has(id) && file.open(QFile::ReadOnly))
        return file.readAll().toStdString();
    return fail(Error::Code::NotFound,
                "This write has no undo record: none could be made, it has been undone, or it is "
                "more than {} days old.",
                undoLifetime.count());
}

bool UndoStore::has(const std::string &id) const
{
    return isCurrent(QFileInfo(fileOf(id)));
}

void UndoStore::remove(const std::string &id)
{
    QFile::remove(fileOf(id));
}

void UndoStore::removeExpired()
{
    for (const QFileInfo &file : QDir(m_folder).entryInfoList(QDir::Files)) {
        if (!isCurrent(file))
            QFile::remove(file.filePath());
    }
}

QString UndoStore::fileOf(const std::string &id) const
{
    return m_folder + "/" + QString::fromStdString(percentEncoded(id)) + ".undo";
}

} // namespace countersign
