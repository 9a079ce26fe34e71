#pragma once

class QWidget;

namespace countersign::ui {

class AppState;

// What needs the person's attention whichever page is open. Takes no room while there is nothing.
[[nodiscard]] QWidget *makeNotices(AppState &state);

} // namespace countersign::ui
