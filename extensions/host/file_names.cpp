#include "extensions/host/file_names.h"

#include "extensions/host/discovery.h"

#include <QDir>
#include <fmt/core.h>

namespace countersign {
namespace {

// Those whose name is the same up to its first dot.
QFileInfoList namesakesIn(const QDir &folder, const QString &name)
{
    QFileInfoList files = folder.entryInfoList(QDir::Files | QDir::Dirs | QDir::NoDotAndDotDot);
    files.removeIf([wanted = name.section('.', 0, 0).toLower()](const QFileInfo &file) {
        return file.baseName().toLower() != wanted;
    });
    return files;
}

} // namespace

std::string whyAmbiguous(const QFileInfo &extension)
{
    for (const QFileInfo &other : namesakesIn(extension.dir(), extension.fileName())) {
        // A library's versioned names are links to one file.
        if (extensionKindOf(other) && other.canonicalFilePath() != extension.canonicalFilePath())
            return fmt::format("{} and {} are both the extension {}. Remove one, or change its "
                               "name before the first dot.",
                               extension.fileName().toStdString(), other.fileName().toStdString(),
                               extension.baseName().toStdString());
    }
    return {};
}

std::string whyNotFound(const std::string &module, const QString &folder)
{
    std::string why =
        fmt::format("There is no extension of this name in {}.", folder.toStdString());
    const QFileInfoList near = namesakesIn(QDir(folder), QString::fromStdString(module));
    if (near.isEmpty())
        return why;
    const QFileInfo &file = near.front();
    if (extensionKindOf(file))
        return fmt::format("{} {} is named {}.", why, file.fileName().toStdString(),
                           file.baseName().toStdString());
    return fmt::format("{} {} is not one, since {}.", why, file.fileName().toStdString(),
                       file.isDir() ? "it has no __init__.py"
                                    : "its name does not end in .so, .py or .yaml");
}

} // namespace countersign
