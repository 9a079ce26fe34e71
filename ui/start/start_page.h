#pragma once

#include <QWidget>

#include <functional>

namespace countersign::ui {

class AppState;

// From nothing to a connected agent, in three steps.
class StartPage final : public QWidget {
public:
    StartPage(AppState &state, const std::function<void()> &addConnection);
};

} // namespace countersign::ui
