#pragma once

#include "mcp/preview/engine_rules.h"

namespace countersign {

[[nodiscard]] bool isMySqlBinaryType(std::string_view plainType);

// MySQL's CAST is not its assignment, so each is exact only where the two are known to agree.
[[nodiscard]] EngineRules::Conversion mySqlConversion(const std::string &expression,
                                                      const ColumnFacts &column);

} // namespace countersign
