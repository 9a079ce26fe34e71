#pragma once

#include <string_view>

// Expressions over an entry's columns.
namespace countersign::audit_sql {

// With an allowance for its hash and its short columns.
inline constexpr std::string_view size =
    "(length(CAST(statements AS BLOB)) + length(CAST(detail AS BLOB)) + length(tool) + 160)";

// An agent chooses the name of the tool that it calls, and never the outcome.
inline constexpr std::string_view isCall =
    "(approval_id = '' AND outcome IN ('ok', 'checked', 'refused', 'failed', 'cancelled'))";

inline constexpr std::string_view isProblem =
    "(outcome IN ('refused', 'failed', 'cancelled', 'denied', 'expired', 'rolled back', "
    "'unknown'))";

// Spelled as in the index's definition, without which SQLite would not use the index.
inline constexpr std::string_view isStep = "approval_id <> ''";

} // namespace countersign::audit_sql
