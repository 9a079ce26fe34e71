#pragma once

#include "ui/style/theme.h"

#include <QIcon>

namespace countersign::ui {

// One of resources/icons, drawn in the theme's colour of the moment.
[[nodiscard]] QIcon icon(const QString &name, Tone tone = Tone::Neutral);
// For a filled button.
[[nodiscard]] QIcon whiteIcon(const QString &name);
[[nodiscard]] QIcon iconFor(Tone tone);
[[nodiscard]] QIcon logo();

} // namespace countersign::ui
