#pragma once

#include "ui/clients/config_file.h"

#include <functional>

class QWidget;

namespace countersign::ui {

class AppState;

// Shows what it would change in the program's file, and does so if the person agrees. `onConnected`
// is told what they should know and do next.
void openConnectDialog(AppState &state, const ClientApp &app, QWidget *parent,
                       const std::function<void(const QString &)> &onConnected);
void openRightsDialog(AppState &state, const std::string &clientName, QWidget *parent);

} // namespace countersign::ui
