#pragma once

#include "mcp/base/revealed_text.h"

namespace countersign::ui {

// Short names, in Qt's strings, for decodedUtf8() and revealedUtf8().
[[nodiscard]] QString qt(std::string_view text);
[[nodiscard]] QString revealed(std::string_view text);

// Qt guesses whether a tooltip is HTML, so text from outside must be made so.
[[nodiscard]] QString plainToolTip(const QString &text);

} // namespace countersign::ui
