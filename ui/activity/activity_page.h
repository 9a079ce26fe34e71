#pragma once

class QWidget;

namespace countersign::ui {

class AppState;

// The audit log, live. It reads nothing while it is hidden.
[[nodiscard]] QWidget *makeActivityPage(AppState &state);

} // namespace countersign::ui
