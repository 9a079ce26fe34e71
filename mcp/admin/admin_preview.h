#pragma once

#include "mcp/admin/survey.h"
#include "mcp/preview/preview.h"

namespace countersign {

// Puts an admin statement and its survey, which ended in `surveyed`, into words for the person.
[[nodiscard]] Preview adminPreview(const sql::AdminStatement &statement, const Survey &survey,
                                   const Result<> &surveyed);

} // namespace countersign
