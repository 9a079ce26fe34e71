#include "extensions/host/discovery.h"

#include "mcp/base/crypto.h"

#include <QCoreApplication>
#include <QDirIterator>
#include <QLibrary>

namespace countersign {

QString bundledFolder()
{
    return QDir::cleanPath(QCoreApplication::applicationDirPath() + "/../lib/countersign");
}

QStringList extensionFolders(const Home &home)
{
    return {home.extensionsFolder(), bundledFolder() + "/extensions"};
}

std::optional<ExtensionKind> extensionKindOf(const QFileInfo &file)
{
    const QString suffix = file.suffix().toLower();
    if (file.isDir() ? QFile::exists(file.filePath() + "/__init__.py") : suffix == "py")
        return ExtensionKind::Python;
    if (file.isFile() && (suffix == "yaml" || suffix == "yml"))
        return ExtensionKind::Yaml;
    return file.isFile() && QLibrary::isLibrary(file.fileName().toLower())
               ? std::optional(ExtensionKind::Native)
               : std::nullopt;
}

QMap<QString, QFileInfo> extensionFiles(const QStringList &folders)
{
    QMap<QString, QFileInfo> files;
    for (const QString &folder : folders) {
        for (const QFileInfo &file :
             QDir(folder).entryInfoList(QDir::Files | QDir::Dirs | QDir::NoDotAndDotDot)) {
            if (extensionKindOf(file) && !files.contains(file.baseName().toLower()))
                files.insert(file.baseName().toLower(), file);
        }
    }
    return files;
}

std::string codeDigestOf(const QString &path)
{
    QFile file(path);
    if (!QFileInfo(path).isDir())
        return QFileInfo(path).isFile() && file.open(QFile::ReadOnly)
                   ? sha256Hex(file.readAll().toStdString())
                   : std::string();

    QStringList lines;
    for (QDirIterator files(path, QDir::Files,
                            QDirIterator::Subdirectories | QDirIterator::FollowSymlinks);
         files.hasNext();) {
        // Python is told not to read its caches, so they are not code.
        const QString relative = files.next().mid(path.size());
        if (!relative.contains("/__pycache__/") || !relative.endsWith(".pyc"))
            lines.append(QString::fromStdString(codeDigestOf(files.filePath())) + relative);
    }
    lines.sort();
    return sha256Hex(lines.join(QChar::Null).toStdString());
}

std::string extensionCodeDigest(const QStringList &folders, const std::string &module)
{
    const QFileInfo file = extensionFiles(folders).value(QString::fromStdString(module).toLower());
    return file.exists() ? codeDigestOf(file.absoluteFilePath()) : std::string();
}

} // namespace countersign
