#pragma once

#include <QString>

#include <functional>

class QObject;

namespace countersign::ui {

// Through the desktop's notification service, which some desktops have without a tray.
// `onNoService` does not run once `owner` is gone.
void notifyDesktop(const QString &title, const QString &text, QObject *owner,
                   const std::function<void()> &onNoService);

} // namespace countersign::ui
