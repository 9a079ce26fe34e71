#include "extensions/host/discovery.h"

#include "mcp/base/crypto.h"
#include "mcp/base/text.h"

#include <QCoreApplication>
#include <QDir>
#include <QJsonArray>
#include <QLibrary>
#include <QPluginLoader>
#include <countersign/extension.h>

namespace countersign {
namespace {

std::vector<std::string> textsOf(const QJsonValue &list)
{
    std::vector<std::string> texts;
    for (const auto &item : list.toArray())
        texts.push_back(item.toString().toStdString());
    return texts;
}

// By module name in lower case, as settings compare it.
QMap<QString, QFileInfo> pluginFiles(const QStringList &folders)
{
    QMap<QString, QFileInfo> files;
    for (const QString &folder : folders) {
        for (const QFileInfo &file : QDir(folder).entryInfoList(QDir::Files)) {
            if (QLibrary::isLibrary(file.fileName()) && !files.contains(file.baseName().toLower()))
                files.insert(file.baseName().toLower(), file);
        }
    }
    return files;
}

ExtensionManifest readManifest(const QFileInfo &file)
{
    const QJsonObject plugin = QPluginLoader(file.absoluteFilePath()).metaData();
    const QJsonObject own = plugin["MetaData"].toObject();
    ExtensionManifest manifest{.module = file.baseName().toStdString(),
                               .path = file.absoluteFilePath(),
                               .name = own["name"].toString(file.baseName()).toStdString(),
                               .version = own["version"].toString().toStdString(),
                               .description = own["description"].toString().toStdString(),
                               .scopes = textsOf(own["scopes"]),
                               .tools = textsOf(own["tools"])};
    if (plugin["IID"].toString() != COUNTERSIGN_EXTENSION_IID)
        manifest.problem = "This file is not a plugin for this version of Countersign. Build it "
                           "against the current SDK.";
    for (const std::string &scope : manifest.scopes) {
        if (scope != grant::read && scope != grant::write)
            manifest.problem = fmt::format(
                "It wants the scope \"{}\", which Countersign does not have.", abbreviated(scope));
    }
    return manifest;
}

} // namespace

QStringList extensionFolders(const Home &home)
{
    return {home.extensionsFolder(), QDir::cleanPath(QCoreApplication::applicationDirPath()
                                                     + "/../lib/countersign/extensions")};
}

std::vector<ExtensionManifest> discoverExtensions(const QStringList &folders)
{
    std::vector<ExtensionManifest> manifests;
    for (const QFileInfo &file : pluginFiles(folders))
        manifests.push_back(readManifest(file));
    return manifests;
}

std::string extensionCodeDigest(const QStringList &folders, const std::string &module)
{
    const QFileInfo plugin = pluginFiles(folders).value(QString::fromStdString(module).toLower());
    QFile file(plugin.filePath());
    return plugin.isFile() && file.open(QFile::ReadOnly) ? sha256Hex(file.readAll().toStdString())
                                                         : std::string();
}

} // namespace countersign
