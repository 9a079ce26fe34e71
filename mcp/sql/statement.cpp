#include "mcp/sql/statement.h"

#include "mcp/base/text.h"

#include <fmt/core.h>

namespace countersign::sql {

std::string displayLiteral(const Value &value)
{
    struct Printer {
        std::string operator()(std::monostate) const { return "NULL"; }
        std::string operator()(bool flag) const { return flag ? "TRUE" : "FALSE"; }
        std::string operator()(std::int64_t number) const { return std::to_string(number); }
        std::string operator()(double number) const
        {
            // 7 / 2 and 7 / 2.0 differ.
            const std::string text = fmt::format("{}", number);
            return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
        }
        std::string operator()(const std::string &text) const
        {
            return "'" + replaced(text, "'", "''") + "'";
        }
    };
    return std::visit(Printer(), value);
}

} // namespace countersign::sql
