#pragma once

#include "mcp/settings/configuration.h"
#include "ui/clients/client_apps.h"
#include <QRegularExpression>

// What the ways of making and changing a client have in common.
namespace countersign::ui {

class AppState;

[[nodiscard]] ServerAddress addressOf(const AppState &state);

// With a free name like `name`. It may read, and ask to write, on all that is served now.
[[nodiscard]] ClientSettings newClient(AppState &state, const std::string &name);
[[nodiscard]] QRegularExpression tokenPattern();
// Null if `text` holds no client's token.
[[nodiscard]] const ClientSettings *clientWhoseTokenIsIn(std::string_view text,
                                                         const Settings &settings);

// Whether saveClient() can be expected to work.
[[nodiscard]] Result<> checkClient(AppState &state, const std::string &previousName,
                                   const ClientSettings &client);
// Adds it, or replaces `previousName`.
void saveClient(AppState &state, const std::string &previousName, const ClientSettings &client,
                const Configuration::Done &done);

} // namespace countersign::ui
