#include "mcp/preview/engines/mysql_conversion.h"

#include "mcp/base/text.h"

namespace countersign {
namespace {

// {e} stands for the expression.
struct Pattern {
    std::string value;
    std::string isExact;
};

constexpr std::string_view looksNumeric =
    "CONCAT({e}) REGEXP '^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]+)?$'";

// "(10,2)" of "decimal(10,2) unsigned"
std::string argumentsOf(const std::string &type)
{
    const size_t open = type.find('(');
    return open == std::string::npos ? "" : type.substr(open, type.rfind(')') - open + 1);
}

// A decimal rounds a half away from zero, and a double to even.
Pattern integerPattern(const ColumnFacts &column)
{
    const std::string &type = column.plainType;
    const int bits = type == "tinyint"     ? 8
                     : type == "smallint"  ? 16
                     : type == "mediumint" ? 24
                     : type == "int"       ? 32
                                           : 64;
    const bool isUnsigned = column.type.find("unsigned") != std::string::npos;
    const std::uint64_t most = UINT64_MAX >> (64 - bits + (isUnsigned ? 0 : 1));
    constexpr std::string_view whole = "CAST({e} AS DECIMAL(65,0))";
    return {fmt::format("CAST({} AS {})", whole, isUnsigned ? "UNSIGNED" : "SIGNED"),
            fmt::format("{0} AND {1} = ROUND({{e}}) AND {1} BETWEEN -{2} AND {3}", looksNumeric,
                        whole, isUnsigned ? 0 : most + 1, most)};
}

Pattern decimalPattern(const ColumnFacts &column)
{
    const std::string size = argumentsOf(column.type);
    const std::string value = fmt::format("CAST({{e}} AS DECIMAL{})", size);
    return {value,
            fmt::format("{} AND {} = CAST({{e}} AS DECIMAL(65{}){}", looksNumeric, value,
                        size.substr(size.find(',')),
                        column.type.find("unsigned") == std::string::npos ? "" : " AND {e} >= 0")};
}

Pattern textPattern(const ColumnFacts &column)
{
    const std::string stored =
        fmt::format("CONVERT({{e}} USING {})", split(column.collation, '_').front());
    const std::string value = fmt::format(
        "{}({}) COLLATE {}", column.plainType == "char" ? "RTRIM" : "", stored, column.collation);
    if (column.plainType == "enum") {
        return {value, fmt::format("BINARY CONVERT({{e}} USING utf8mb4) IN {} AND NOT {}",
                                   argumentsOf(column.type), looksNumeric)};
    }
    return {value, fmt::format("{}LENGTH({}) <= {} AND BINARY CONVERT({} USING utf8mb4) = "
                               "BINARY CONVERT({{e}} USING utf8mb4)",
                               column.plainType.ends_with("char") ? "CHAR_" : "", stored,
                               column.length, stored)};
}

Pattern patternFor(const ColumnFacts &column)
{
    const std::string &type = column.plainType;
    const std::string arguments = argumentsOf(column.type);
    if (type.ends_with("int") && !type.ends_with("point"))
        return integerPattern(column);
    if (type == "decimal")
        return decimalPattern(column);
    if (column.type == "float" || column.type == "double")
        return {fmt::format("CAST({{e}} AS {})", type), std::string(looksNumeric)};
    if (type.ends_with("char") || type.ends_with("text") || type == "enum")
        return textPattern(column);
    if (isMySqlBinaryType(type)) {
        return {fmt::format("CAST({{e}} AS BINARY{})", type == "binary" ? arguments : ""),
                fmt::format("LENGTH({{e}}) <= {}", column.length)};
    }
    constexpr std::string_view castable[] = {"date", "time",  "datetime", "timestamp",
                                             "uuid", "inet4", "inet6"};
    if (!contains(castable, type))
        return {"{e}", "FALSE"};
    const std::string value =
        fmt::format("CAST({{e}} AS {}{})", type == "timestamp" ? "datetime" : type, arguments);
    return {value, value + " IS NOT NULL"};
}

} // namespace

bool isMySqlBinaryType(std::string_view plainType)
{
    return plainType.ends_with("binary") || plainType.ends_with("blob");
}

EngineRules::Conversion mySqlConversion(const std::string &expression, const ColumnFacts &column)
{
    const Pattern pattern = patternFor(column);
    const std::string whole = "(" + expression + ")";
    return {replaced(pattern.value, "{e}", whole), replaced(pattern.isExact, "{e}", whole),
            "CONCAT" + whole};
}

} // namespace countersign
