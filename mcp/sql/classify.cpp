#include "mcp/sql/classify.h"

#include "mcp/base/text.h"

namespace countersign::sql {
namespace {

tl::unexpected<Error> refuseKind(const Token &token)
{
    const std::string verb = uppered(abbreviated(token.text));
    const auto refuse = [&verb](std::string_view reason) {
        return fail(Error::Code::Refused, "{} is not allowed: {}", verb, reason);
    };
    if (token.kind == Token::Kind::End)
        return fail(Error::Code::Invalid, "The statement is incomplete.");
    if (token.isAnyWord({"begin", "start", "commit", "end", "rollback", "savepoint", "release"})) {
        return refuse("each call has its own transaction. Writes that belong together go in the "
                      "`statements` list of execute_write_query.");
    }
    if (isAdminVerb(token))
        return refuseOutsideAdminMode(verb);
    if (token.isAnyWord({"grant", "revoke"}))
        return refuse("roles and rights cannot be changed here. Ask the person to run it.");
    if (token.isAnyWord({"set", "reset", "use", "attach", "detach"}))
        return refuse("it would change the connection, which other calls share.");
    return refuse("only queries, INSERT, UPDATE and DELETE are accepted.");
}

size_t skipToWord(const TokenList &tokens, size_t index,
                  std::initializer_list<std::string_view> words)
{
    while (index < tokens.size() && !tokens[index].isAnyWord(words))
        index = tokens.after(index);
    return index;
}

// Skips `SEARCH … SET column`, `CYCLE … USING column` and `CYCLE … RESTRICT`.
size_t skipRecursionClauses(const TokenList &tokens, size_t index)
{
    if (tokens[index].isWord("search"))
        index = skipToWord(tokens, index, {"set"}) + 2;
    if (tokens[index].isWord("cycle")) {
        index = skipToWord(tokens, index, {"using", "restrict"});
        index += tokens[index].isWord("using") ? 2 : 1;
    }
    return index;
}

Result<Classification> classifyPlain(const Token &verb)
{
    if (verb.isAnyWord({"select", "values", "table"}))
        return Classification{Effect::Read, uppered(verb.text)};
    if (verb.isAnyWord({"insert", "update", "delete", "replace", "merge"}))
        return Classification{Effect::Write, uppered(verb.text)};
    return refuseKind(verb);
}

Result<Classification> classifyWith(const TokenList &tokens, size_t index)
{
    std::optional<Classification> writingCte;
    do {
        index = skipToWord(tokens, index, {"as"}) + 1;
        while (tokens[index].isAnyWord({"not", "materialized"}))
            ++index;
        if (!tokens[index].isSymbol('('))
            return fail(Error::Code::Invalid,
                        "WITH needs the form: WITH name AS (query) statement.");
        const Result<Classification> body = classifyQueryOrDml(tokens, index);
        RETURN_IF_FAILED(body);
        if (body->effect == Effect::Write)
            writingCte = *body;
        index = skipRecursionClauses(tokens, tokens.after(index));
    } while (tokens[index].isSymbol(','));

    Result<Classification> main = tokens[index].isSymbol('(') ? classifyQueryOrDml(tokens, index)
                                                              : classifyPlain(tokens[index]);
    if (main && main->effect == Effect::Read && writingCte)
        return *writingCte;
    return main;
}

} // namespace

bool isAdminVerb(const Token &token)
{
    return token.isAnyWord({"create", "alter", "drop", "truncate", "rename", "analyze", "vacuum",
                            "reindex", "optimize", "refresh", "call"});
}

tl::unexpected<Error> refuseOutsideAdminMode(std::string_view verb)
{
    return fail(Error::Code::Refused,
                "{} is not allowed here. DDL and maintenance go through execute_write_query, one "
                "statement a call, on a connection that the person has put in admin mode.",
                verb);
}

Result<Classification> classifyQueryOrDml(const TokenList &tokens, size_t start)
{
    while (tokens[start].isSymbol('('))
        ++start;
    return tokens[start].isWord("with") ? classifyWith(tokens, start)
                                        : classifyPlain(tokens[start]);
}

} // namespace countersign::sql
