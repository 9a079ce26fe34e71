#include "mcp/database/mysql/mysql_reach.h"

#include "mcp/base/text.h"
#include "mcp/database/mysql/mysql_connection.h"
#include "mcp/database/session.h"
#include "mcp/sql/token_list.h"

#include <set>

namespace countersign {
namespace {

using Kind = sql::Token::Kind;

// Of information_schema.TABLES. The system's own count only where the statement can mean them.
constexpr std::string_view namedTables =
    "SELECT 1 FROM information_schema.TABLES WHERE TABLE_NAME IN ({names}) AND (TABLE_SCHEMA NOT "
    "IN "
    "({system}) OR TABLE_SCHEMA = DATABASE() OR TABLE_SCHEMA IN ({names})) AND ";
constexpr std::string_view isNonTransactional =
    "ENGINE IN (SELECT ENGINE FROM information_schema.ENGINES WHERE TRANSACTIONS = 'NO')";

std::set<std::string> namesIn(const sql::TokenList &tokens)
{
    std::set<std::string> names;
    for (size_t i = 0; i < tokens.size(); ++i) {
        const sql::Token &token = tokens[i];
        if (token.isName())
            names.insert(token.kind == Kind::Word ? std::string(token.text)
                                                  : sql::unquoted(token.text));
        // A name may start with digits.
        if (token.kind == Kind::Number && tokens[i + 1].kind == Kind::Word
            && touches(token, tokens[i + 1]))
            names.insert(std::string(split(token.text, '.').back()).append(tokens[i + 1].text));
    }
    return names;
}

// Whether `query` gives a row, with the names in `text` for each {names}.
Result<bool> finds(MySqlConnection &connection, const std::string &query, std::string_view text,
                   const Limits &limits)
{
    const Result<sql::TokenList> tokens = sql::TokenList::of(sql::Dialect::MySql, text);
    RETURN_IF_FAILED(tokens);
    const std::set<std::string> names = namesIn(*tokens);
    std::vector<sql::Value> params;
    for (size_t at = 0; (at = query.find("{names}", at)) != std::string::npos; ++at)
        params.insert(params.end(), names.begin(), names.end());
    return connection
        .collect(replaced(replaced(query + " LIMIT 1", "{names}", placeholderList(names.size())),
                          "{system}", mySqlSystemSchemas),
                 std::move(params), limits)
        .map([](const std::vector<Row> &rows) { return !rows.empty(); });
}

std::string viewsAndFunctions()
{
    return fmt::format(
        "{}TABLE_TYPE = 'VIEW' UNION SELECT 1 FROM information_schema.ROUTINES WHERE "
        "ROUTINE_NAME IN ({{names}})",
        namedTables);
}

} // namespace

Result<bool> mayCallStoredFunction(MySqlConnection &connection, std::string_view text,
                                   const Limits &limits)
{
    return finds(connection, viewsAndFunctions(), text, limits);
}

Result<bool> mayReachNonTransactionalTable(MySqlConnection &connection, std::string_view text,
                                           const Limits &limits)
{
    Result<bool> namesOne =
        finds(connection, std::string(namedTables).append(isNonTransactional), text, limits);
    if (!namesOne || *namesOne)
        return namesOne;
    Result<bool> mayReachAnyTable = finds(connection,
                                          viewsAndFunctions()
                                              + " UNION SELECT 1 FROM information_schema.TRIGGERS "
                                                "WHERE EVENT_OBJECT_TABLE IN ({names})",
                                          text, limits);
    if (!mayReachAnyTable || !*mayReachAnyTable)
        return mayReachAnyTable;
    return finds(
        connection,
        std::string(
            "SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA NOT IN ({system}) AND ")
            .append(isNonTransactional),
        text, limits);
}

} // namespace countersign
