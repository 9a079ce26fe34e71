#include "mcp/tools/statement_arguments.h"

#include <nlohmann/json.hpp>

namespace countersign {
namespace {

std::optional<sql::Value> valueOf(const Json &json)
{
    if (json.is_string())
        return json.get<std::string>();
    if (json.is_number_unsigned() && json.get<std::uint64_t>() > std::uint64_t(INT64_MAX))
        return toJsonText(json);
    if (json.is_number_integer())
        return json.get<std::int64_t>();
    if (json.is_number_float())
        return json.get<double>();
    if (json.is_boolean())
        return json.get<bool>();
    return json.is_null() ? std::optional(sql::Value()) : std::nullopt;
}

} // namespace

Result<sql::Statement> makeStatement(std::string_view text, const Json &params)
{
    if (!params.is_null() && !params.is_array())
        return fail(Error::Code::Invalid, "`params` must be a list, with one value for each ?.");
    sql::Statement statement{std::string(text)};
    for (const Json &param : params) {
        std::optional<sql::Value> value = valueOf(param);
        if (!value) {
            return fail(Error::Code::Invalid,
                        "Parameter {} is a list or an object. Give each value its own ?, or pass "
                        "JSON as a string.",
                        statement.params.size() + 1);
        }
        statement.params.push_back(std::move(*value));
    }
    return statement;
}

Result<sql::Statement> statementOf(const Json &arguments)
{
    return makeStatement(stringMember(arguments, "query"), member(arguments, "params"));
}

Result<std::vector<sql::Statement>> statementsOf(const Json &arguments)
{
    // Some clients fill in every argument, with an empty value.
    const Json &list = member(arguments, "statements");
    const bool hasQuery = !stringMember(arguments, "query").empty();
    if (hasQuery != list.empty() || (!hasQuery && !member(arguments, "params").empty()))
        return fail(Error::Code::Invalid,
                    "Give either `query` with its `params`, or `statements`.");
    if (hasQuery)
        return statementOf(arguments).map(
            [](sql::Statement &&statement) { return std::vector{std::move(statement)}; });
    if (list.size() > maxStatementsPerWrite)
        return fail(Error::Code::Refused, "One write holds at most {} statements.",
                    maxStatementsPerWrite);

    std::vector<sql::Statement> statements;
    for (const Json &item : list) {
        Result<sql::Statement> statement = statementOf(item);
        RETURN_IF_FAILED(statement);
        statements.push_back(std::move(*statement));
    }
    return statements;
}

} // namespace countersign
