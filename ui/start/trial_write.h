#pragma once

#include "ui/style/theme.h"

#include <functional>

class QObject;

namespace countersign::ui {

class AppState;

// Sends one real write to the demo shop over MCP, and tells how it ended, unless `owner` is gone.
void sendTrialWrite(AppState &state, QObject *owner,
                    const std::function<void(Tone, const QString &outcome)> &done);

} // namespace countersign::ui
