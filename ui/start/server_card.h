#pragma once

class QWidget;

namespace countersign::ui {

class AppState;

// Where the server listens; or why it does not, with a way to change the port.
[[nodiscard]] QWidget *makeServerCard(AppState &state);

} // namespace countersign::ui
