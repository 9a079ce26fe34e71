#pragma once

#include <QWidget>

namespace countersign::ui {

class AppState;

class ClientsPage final : public QWidget {
public:
    explicit ClientsPage(AppState &state);
};

} // namespace countersign::ui
