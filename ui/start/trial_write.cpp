#include "ui/start/trial_write.h"

#include "mcp/server/demo.h"
#include "ui/state/app_state.h"
#include "ui/state/local_client.h"
#include "ui/widgets/visible_text.h"

#include <nlohmann/json.hpp>

namespace countersign::ui {
namespace {

std::string writeArguments()
{
    return JsonObjectText()
        .string(
            "query",
            "UPDATE products\nSET price_cents = price_cents + ?\nWHERE category = ? AND stock < ?")
        .raw("params", R"([50,"tea",40])")
        .string("reason", "Raise the price of the teas that are running low by 50 cents.")
        .finish();
}

std::pair<Tone, QString> outcomeOf(const std::string &text)
{
    const Json reply = parseJson(text).value_or(Json());
    const std::string_view status = stringMember(reply, "status");
    if (status == "committed")
        return {Tone::Success, QString("You approved, and %1 rows of the demo changed.")
                                   .arg(qt(toJsonText(member(reply, "row_count"))))};
    if (status.empty())
        return {Tone::Danger, revealed(text)};
    return {status == "failed" ? Tone::Danger : Tone::Accent,
            "The agent was told: " + revealed(stringMember(reply, "error"))};
}

} // namespace

void sendTrialWrite(AppState &state, QObject *owner,
                    const std::function<void(Tone, const QString &)> &done)
{
    state.addDemo([&state, owner = QPointer(owner), done](const Result<> &added) {
        const ConnectionSettings *demo = findDemoConnection(state.settings(), state.home());
        if (!owner)
            return;
        if (!added || !demo)
            return done(Tone::Danger,
                        added ? "The demo's connection is gone." : revealed(added.error().message));
        auto *client = new LocalClient(state,
                                       {.name = "Trial agent",
                                        .scopes = {std::string(scope::write)},
                                        .connections = {{demo->name}}},
                                       owner);
        QObject::connect(
            client, &LocalClient::finished, owner,
            [done](bool, const std::string &text) { std::apply(done, outcomeOf(text)); });
        client->call("execute_write_query", writeArguments());
    });
}

} // namespace countersign::ui
