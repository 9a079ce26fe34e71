#include "extensions/host/loading.h"

#include "extensions/host/discovery.h"
#include "extensions/python/python_extension.h"
#include "extensions/yaml/yaml_extension.h"

#include <QJsonDocument>
#include <QPluginLoader>
#include <countersign/extension.h>

namespace countersign {
namespace {

void readPluginManifest(ExtensionManifest &manifest)
{
    const QJsonObject plugin = QPluginLoader(manifest.path).metaData();
    manifest.fill(Json::parse(QJsonDocument(plugin["MetaData"].toObject()).toJson().toStdString()));
    if (plugin["IID"].toString() != COUNTERSIGN_EXTENSION_IID)
        manifest.problem = "This file is not a plugin for this version of Countersign. Build it "
                           "against the current SDK.";
}

std::shared_ptr<sdk::Extension> loadPlugin(const ExtensionManifest &manifest)
{
    // Never unloaded: a plugin may leave threads and static objects behind.
    static QMap<QString, std::string> loadedDigests;
    if (loadedDigests.value(manifest.path, manifest.digest) != manifest.digest)
        throw sdk::Error(
            "Its file has changed since it was loaded. Restart Countersign to use the new one.");
    QPluginLoader loader(manifest.path);
    auto *extension = qobject_cast<sdk::Extension *>(loader.instance());
    if (!extension)
        throw sdk::Error(loader.isLoaded() ? "Its root object is no Extension."
                                           : loader.errorString().toStdString());
    loadedDigests.insert(manifest.path, manifest.digest);
    return {extension, [](sdk::Extension *) {}};
}

} // namespace

ExtensionManifest readManifest(const QFileInfo &file, std::string digest, const Settings &settings)
{
    ExtensionManifest manifest{.module = file.baseName().toStdString(),
                               .kind = extensionKindOf(file).value_or(ExtensionKind::Native),
                               .path = file.absoluteFilePath(),
                               .digest = std::move(digest),
                               .name = file.baseName().toStdString()};
    if (manifest.kind == ExtensionKind::Native)
        readPluginManifest(manifest);
    else if (manifest.kind == ExtensionKind::Python)
        readPythonManifest(manifest);
    else
        readYamlManifest(manifest, settings);
    return manifest;
}

std::shared_ptr<sdk::Extension> loadExtension(const ExtensionManifest &manifest,
                                              const Settings &settings,
                                              const std::shared_ptr<ExtensionActivity> &activity)
{
    if (!manifest.problem.empty())
        throw sdk::Error(manifest.problem);
    if (manifest.kind == ExtensionKind::Native)
        return loadPlugin(manifest);
    return manifest.kind == ExtensionKind::Python ? makePythonExtension(manifest, activity)
                                                  : makeYamlExtension(manifest, settings);
}

} // namespace countersign
