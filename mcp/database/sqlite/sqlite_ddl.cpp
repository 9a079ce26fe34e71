#include "mcp/database/sqlite/sqlite_ddl.h"

#include "mcp/base/text.h"
#include "mcp/sql/token_list.h"

namespace countersign {
namespace {

using sql::TokenList;

struct Range {
    size_t first;
    size_t end;
};

std::string textOf(const TokenList &tokens, Range range)
{
    return {tokens[range.first].text.begin(), tokens[range.end - 1].text.end()};
}

size_t firstParenthesis(const TokenList &tokens)
{
    return std::ranges::find_if(tokens, [](const sql::Token &token) { return token.isSymbol('('); })
           - tokens.begin();
}

// The comma-separated parts inside the parenthesis that opens at `open`.
std::vector<Range> listItems(const TokenList &tokens, size_t open)
{
    std::vector<Range> items;
    const size_t close = tokens.after(open) - 1;
    size_t first = open + 1;
    for (size_t i = first; i <= close; i = tokens.after(i)) {
        if (i == close || tokens[i].isSymbol(','))
            items.push_back({std::exchange(first, i + 1), i});
    }
    return items;
}

} // namespace

void completeFromCreateTable(TableDescription &table, std::string_view createTable)
{
    const Result<TokenList> parsed = TokenList::of(sql::Dialect::Sqlite, createTable);
    if (!parsed)
        return;
    const TokenList &tokens = *parsed;
    const std::vector<Range> items = listItems(tokens, firstParenthesis(tokens));
    for (size_t item = 0; item < items.size(); ++item) {
        for (size_t i = items[item].first; i < items[item].end; i = tokens.after(i)) {
            if (!tokens[i + 1].isSymbol('('))
                continue;
            const Range expression{i + 2, tokens.after(i + 1) - 1};
            if (tokens[i].isWord("check")) {
                const sql::Token &name =
                    tokens[i - 2].isWord("constraint") ? tokens[i - 1] : tokens[tokens.size()];
                table.checks.push_back({name.kind == sql::Token::Kind::QuotedName
                                            ? sql::unquoted(name.text)
                                            : std::string(name.text),
                                        textOf(tokens, expression)});
            } else if (tokens[i].isWord("as") && item < table.columns.size()) {
                table.columns[item].generated = textOf(tokens, expression);
            }
        }
    }
}

void completeFromCreateIndex(Index &index, std::string_view createIndex)
{
    const Result<TokenList> parsed = TokenList::of(sql::Dialect::Sqlite, createIndex);
    if (!parsed)
        return;
    const TokenList &tokens = *parsed;
    const size_t open = firstParenthesis(tokens);
    const std::vector<Range> items = listItems(tokens, open);
    for (size_t i = 0; i < std::min(items.size(), index.columns.size()); ++i) {
        if (index.columns[i].empty())
            index.columns[i] = textOf(tokens, items[i]);
    }
    if (const size_t next = tokens.after(open); tokens[next].isWord("where"))
        index.condition = textOf(tokens, {next + 1, tokens.size()});
}

} // namespace countersign
