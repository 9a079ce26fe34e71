#pragma once

#include "ui/style/theme.h"

#include <chrono>
#include <string_view>

namespace countersign::ui {

[[nodiscard]] QString outcomeTitle(std::string_view outcome);
[[nodiscard]] Tone outcomeTone(std::string_view outcome);
// For one of a write's entries.
[[nodiscard]] QString stepTitle(std::string_view outcome);

// Local time, in one of QDateTime's formats.
[[nodiscard]] QString timeText(std::chrono::system_clock::time_point time, const QString &format);
// With the day, unless that is today.
[[nodiscard]] QString recentTimeText(std::chrono::system_clock::time_point time);
[[nodiscard]] QString durationText(long long microseconds);

} // namespace countersign::ui
