#include "tests/extensions/extension_fixture.h"

#include <QDir>

namespace countersign::testing {

ExtensionFixture::ExtensionFixture(const std::string &dsn)
    : server(dsn.empty() ? database.dsn() : dsn)
{
    database.run(
        "CREATE TABLE t (id INTEGER PRIMARY KEY, price NUMERIC); INSERT INTO t VALUES (1, 19.9)");
    const QStringList folders = extensionFolders(server.home)
                                << QCoreApplication::applicationDirPath() + "/plugins";
    host.emplace(*server.service, ExtensionHost::Options{.folders = folders});
}

ExtensionFixture::~ExtensionFixture()
{
    server.service->drain();
}

void ExtensionFixture::apply()
{
    server.apply();
    host->apply(server.settings);
    host->waitUntilApplied();
}

void ExtensionFixture::enable(const std::string &module, std::vector<std::string> scopes,
                              const Json &config)
{
    server.settings.extensions = {{module, config.dump(), std::move(scopes)}};
    apply();
}

void ExtensionFixture::write(const QString &file, const QByteArray &content) const
{
    const QFileInfo target(server.home.extensionsFolder() + "/" + file);
    QDir().mkpath(target.path());
    writeFile(target.filePath(), content);
}

ExtensionStatus ExtensionFixture::statusOf(const std::string &module) const
{
    for (const ExtensionStatus &status : host->statuses()) {
        if (status.manifest.module == module)
            return status;
    }
    qFatal("There is no extension %s", module.c_str());
}

Json ExtensionFixture::listingOf(const std::string &tool) const
{
    const Json result = resultOf("tools/list", Json::object());
    for (const Json &listing : result.at("tools")) {
        if (listing.at("name") == tool)
            return listing;
    }
    return {};
}

ToolReply ExtensionFixture::callApproved(const std::string &tool, const Json &arguments)
{
    PendingCall call = server.startTool(tool, arguments);
    server.approver.next().approve();
    return call.reply();
}

Json ExtensionFixture::resultOf(const std::string &method, const Json &params) const
{
    const Json response = server.start(method, params).response();
    return response.value("result", response);
}

} // namespace countersign::testing
