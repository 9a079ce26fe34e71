#include "ui/clients/client_edits.h"

#include "mcp/base/crypto.h"
#include "mcp/settings/settings_json.h"
#include "ui/state/app_state.h"
#include "ui/widgets/visible_text.h"

#include <QCoreApplication>

namespace countersign::ui {

ServerAddress addressOf(const AppState &state)
{
    // Port 0 is another one at each start, and a busy port would hand the token to whoever has it.
    const bool willLast = state.settings().port != 0 && state.http().problem.empty();
    return {willLast ? state.url().toStdString() : "",
            (QCoreApplication::applicationDirPath() + "/countersign-mcp").toStdString(),
            state.home().path().toStdString()};
}

ClientSettings newClient(AppState &state, const std::string &name)
{
    ClientSettings client{.name = name,
                          .scopes = {std::string(scope::read), std::string(scope::write)},
                          .connections = std::vector<std::string>()};
    for (int number = 2; state.settings().client(client.name); ++number)
        client.name = fmt::format("{} {}", name, number);
    for (const ConnectionSettings &connection : state.configuration().effective().connections)
        client.connections->push_back(connection.name);
    return client;
}

QRegularExpression tokenPattern()
{
    return QRegularExpression("cs_[0-9a-f]+");
}

const ClientSettings *clientWhoseTokenIsIn(std::string_view text, const Settings &settings)
{
    const QString found = tokenPattern().match(qt(text)).captured();
    const auto client = std::ranges::find(settings.clients, sha256Hex(found.toStdString()),
                                          &ClientSettings::tokenSha256);
    return found.isEmpty() || client == settings.clients.end() ? nullptr : &*client;
}

Result<> checkClient(AppState &state, const std::string &previousName, const ClientSettings &client)
{
    const Configuration &configuration = state.configuration();
    if (!configuration.fileProblem().empty())
        return fail(Error::Code::Invalid, "Mend the settings file first. {}",
                    configuration.fileProblem());
    if (configuration.isWaitingForKeychain())
        return fail(Error::Code::Unavailable, "Unlock the keychain first.");
    RETURN_IF_FAILED(checkName(client.name));
    const ClientSettings *previous = state.settings().client(previousName);
    if (!previous && !previousName.empty())
        return fail(Error::Code::NotFound, "\"{}\" has been revoked meanwhile.", previousName);
    if (const ClientSettings *same = state.settings().client(client.name); same && same != previous)
        return fail(Error::Code::Invalid,
                    "There is a client of that name already. Choose another, or revoke that one.");
    return settingsFromJson(settingsToJson({.clients = {client}})).map([](const Settings &) {});
}

void saveClient(AppState &state, const std::string &previousName, const ClientSettings &client,
                const Configuration::Done &done)
{
    if (const Result<> valid = checkClient(state, previousName, client); !valid)
        return done(valid);
    const auto put = [previousName, client](Settings &settings) {
        if (const ClientSettings *previous = settings.client(previousName))
            settings.clients[previous - settings.clients.data()] = client;
        else if (previousName.empty())
            settings.clients.push_back(client);
    };
    state.configuration().edit(put, done);
}

} // namespace countersign::ui
