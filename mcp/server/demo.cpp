#include "mcp/server/demo.h"

#include "mcp/database/dsn.h"

#include <QFile>
#include <QSaveFile>
#include <sqlite3.h>

namespace countersign {
namespace {

ConnectionSettings demoConnection(const Home &home)
{
    return {.name = "demo",
            .dsn = formatDsn(
                {.dialect = sql::Dialect::Sqlite, .database = home.demoFile().toStdString()}),
            .mode = QueryMode::ReadWrite,
            .environment = Environment::Development};
}

} // namespace

const ConnectionSettings *findDemoConnection(const Settings &settings, const Home &home)
{
    const auto found =
        std::ranges::find(settings.connections, demoConnection(home).dsn, &ConnectionSettings::dsn);
    return found == settings.connections.end() ? nullptr : &*found;
}

Result<> createDemoShop(const Home &home)
{
    if (QFile::exists(home.demoFile()))
        return {};
    QFile script(":/demo_shop.sql");
    sqlite3 *raw = nullptr;
    sqlite3_open(":memory:", &raw);
    const std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database(raw, &sqlite3_close);
    if (!script.open(QFile::ReadOnly)
        || sqlite3_exec(raw, script.readAll().constData(), nullptr, nullptr, nullptr) != SQLITE_OK)
        return fail(Error::Code::Database, "The demo shop cannot be built: {}.",
                    sqlite3_errmsg(raw));

    // Built in memory, so that no half-made file is ever taken for the demo.
    sqlite3_int64 size = 0;
    const std::unique_ptr<void, decltype(&sqlite3_free)> image(
        sqlite3_serialize(raw, "main", &size, 0), &sqlite3_free);
    QSaveFile file(home.demoFile());
    if (!file.open(QFile::WriteOnly)
        || file.write(static_cast<const char *>(image.get()), size) != size || !file.commit())
        return fail(Error::Code::Unavailable, "The demo shop cannot be saved: {}.",
                    file.errorString().toStdString());
    return {};
}

std::string addDemoConnection(Settings &settings, const Home &home)
{
    if (const ConnectionSettings *existing = findDemoConnection(settings, home))
        return existing->name;
    ConnectionSettings demo = demoConnection(home);
    for (int number = 2; settings.connection(demo.name); ++number)
        demo.name = fmt::format("demo-{}", number);
    settings.connections.push_back(demo);
    return demo.name;
}

} // namespace countersign
