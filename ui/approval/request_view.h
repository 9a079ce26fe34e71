#pragma once

#include "ui/approval/waiting_approvals.h"

#include <QWidget>

namespace countersign::ui {

// All that one request says, sized for `width` and at most `maxHeight`. What does not fit scrolls,
// and says so.
[[nodiscard]] QWidget *makeRequestView(const WaitingApprovals::Entry &entry, int width,
                                       int maxHeight);

} // namespace countersign::ui
