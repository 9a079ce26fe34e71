#include "tests/mcp/settings/configured_home.h"

#include "mcp/base/crypto.h"
#include "mcp/base/text.h"
#include "mcp/settings/settings_file.h"

#include <QDirIterator>

#include <future>

namespace countersign::testing {
namespace {

template <typename T = void, typename Call>
Result<T> awaited(Call call)
{
    std::optional<Result<T>> outcome;
    call([&outcome](const Result<T> &result) { outcome.emplace(result); });
    waitFor([&outcome] { return outcome.has_value(); });
    return *outcome;
}

} // namespace

Dsn markedDsn(const std::string &database)
{
    return {.dialect = sql::Dialect::PostgreSql,
            .host = "127.0.0.1",
            .database = database,
            .user = "ann",
            .password = markerPassword};
}

ClientSettings clientNamed(const std::string &name, std::vector<std::string> connections)
{
    return {.name = name, .tokenSha256 = sha256Hex(name), .connections = std::move(connections)};
}

void waitFor(const std::function<bool()> &condition)
{
    const QDeadlineTimer deadline(patienceMilliseconds);
    while (!condition()) {
        if (deadline.hasExpired())
            qFatal("Waited in vain");
        QTest::qWait(1);
    }
}

void ConfiguredHome::restart()
{
    quit();
    m_configuration =
        std::make_unique<Configuration>(home, [this](const std::string &) { return code; });
    QObject::connect(m_configuration.get(), &Configuration::changed,
                     [this](const std::vector<std::string> &names) {
                         newDsns.insert(newDsns.end(), names.begin(), names.end());
                     });
    m_configuration->start();
    // Changes take turns behind the start, and this one is always refused.
    confirm({"nothing"});
}

std::string ConfiguredHome::edit(const std::function<void(Settings &)> &change)
{
    return problemOf(awaited([&](const auto &done) { m_configuration->edit(change, done); }));
}

std::string ConfiguredHome::save(const std::string &previousName,
                                 const ConnectionSettings &connection,
                                 const std::optional<Dsn> &dsn,
                                 const std::vector<std::string> &clients)
{
    return problemOf(awaited([&](const auto &done) {
        m_configuration->saveConnection(previousName, connection, dsn, clients, done);
    }));
}

std::string ConfiguredHome::remove(const std::string &name)
{
    return problemOf(
        awaited([&](const auto &done) { m_configuration->removeConnection(name, done); }));
}

std::string ConfiguredHome::confirm(const std::vector<std::string> &shown)
{
    return problemOf(awaited([&](const auto &done) { m_configuration->confirm(shown, done); }));
}

std::string ConfiguredHome::discard()
{
    return problemOf(awaited([&](const auto &done) { m_configuration->discardUnconfirmed(done); }));
}

void ConfiguredHome::addAgentAndShop(const Dsn &dsn)
{
    std::string problems =
        edit([](Settings &settings) { settings.clients.push_back(clientNamed("agent")); });
    problems += save({}, {.name = "shop"}, dsn, {"agent"});
    if (!problems.empty())
        qFatal("%s", problems.c_str());
}

Result<std::string> ConfiguredHome::lookUp(const std::string &name, Limits limits) const
{
    auto answer =
        std::async(std::launch::async, m_configuration->keychainLookup(), name, std::move(limits));
    waitFor([&] { return answer.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
    return answer.get();
}

Result<Dsn> ConfiguredHome::readDsn(const std::string &name) const
{
    return awaited<Dsn>([&](const auto &done) { m_configuration->readDsn(name, done); });
}

std::string ConfiguredHome::waiting() const
{
    return joined(m_configuration->unconfirmed(), "\n");
}

Settings ConfiguredHome::onDisk() const
{
    return must(loadSettings(home.settingsFile()));
}

void ConfiguredHome::editFile(const std::function<void(Settings &)> &change) const
{
    Settings settings = onDisk();
    change(settings);
    must(saveSettings(home.settingsFile(), settings));
}

void ConfiguredHome::editOutside(const std::function<void(Settings &)> &change) const
{
    editFile(change);
    m_configuration->recheck();
}

bool ConfiguredHome::anyFileHolds(const QByteArray &text) const
{
    QDirIterator files(home.path(), QDir::Files | QDir::Hidden, QDirIterator::Subdirectories);
    while (files.hasNext()) {
        if (readFile(files.next()).contains(text))
            return true;
    }
    return false;
}

} // namespace countersign::testing
