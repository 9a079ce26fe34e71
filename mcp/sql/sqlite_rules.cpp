#include "mcp/sql/sqlite_rules.h"

#include "mcp/base/text.h"
#include "mcp/sql/classify.h"

namespace countersign::sql {
namespace {

// clang-format off
// Their argument says what to inspect.
constexpr std::string_view inspectingPragmas[] = {
    "foreign_key_check", "foreign_key_list", "index_info", "index_list", "index_xinfo",
    "integrity_check", "quick_check", "table_info", "table_list", "table_xinfo"};

// These report a value when bare, and set it when given an argument.
constexpr std::string_view reportingPragmas[] = {
    "analysis_limit", "application_id", "auto_vacuum", "automatic_index", "busy_timeout",
    "cache_size", "cache_spill", "cell_size_check", "checkpoint_fullfsync", "collation_list",
    "compile_options", "data_version", "database_list", "defer_foreign_keys", "encoding",
    "foreign_keys", "freelist_count", "fullfsync", "function_list", "hard_heap_limit",
    "ignore_check_constraints", "journal_mode", "journal_size_limit", "legacy_alter_table",
    "locking_mode", "max_page_count", "mmap_size", "module_list", "page_count", "page_size",
    "pragma_list", "query_only", "read_uncommitted", "recursive_triggers",
    "reverse_unordered_selects", "schema_version", "secure_delete", "soft_heap_limit",
    "synchronous", "temp_store", "threads", "trusted_schema", "user_version", "wal_autocheckpoint",
    "writable_schema"};
// clang-format on

Result<Classification> classifyPragma(const TokenList &tokens)
{
    const size_t nameIndex = tokens[2].isSymbol('.') ? 3 : 1;
    const std::string name = tokens[nameIndex].name();
    if (isReadingPragma(name, tokens.size() > nameIndex + 1))
        return Classification{Effect::Read, "PRAGMA"};
    return fail(Error::Code::Refused,
                "PRAGMA {} is not allowed in this form: only pragmas that report something are, "
                "such as table_info(name), or user_version without a value.",
                abbreviated(name));
}

Result<Classification> classifySqliteExplain(const TokenList &tokens)
{
    // Not any statement: a PRAGMA takes effect while it is prepared, even under EXPLAIN.
    RETURN_IF_FAILED(classifyQueryOrDml(tokens, tokens[1].isWord("query") ? 3 : 1));
    return Classification{Effect::Read, "EXPLAIN"};
}

} // namespace

Result<> screenSqlite(const TokenList &tokens)
{
    for (size_t i = 0; i < tokens.size(); ++i) {
        const Token &token = tokens[i];
        // These also lex in a way of their own: $name(…) may hold quotes.
        if (token.isSymbol('$') || token.isSymbol(':') || token.isSymbol('@')
            || token.isSymbol('#')) {
            return fail(Error::Code::Invalid,
                        "\"{}\" is not valid here. Mark each parameter with a plain ? and pass the "
                        "values in `params`; convert with CAST(value AS type).",
                        token.text);
        }
        if (token.isName() && tokens[i + 1].isSymbol('(')
            && isRefusedSqliteFunction(token.name())) {
            return fail(Error::Code::Refused,
                        "The function {} is not allowed: it reaches outside the database.",
                        token.name());
        }
    }
    return {};
}

bool isReadingPragma(std::string_view name, bool hasArgument)
{
    return contains(inspectingPragmas, name) || (!hasArgument && contains(reportingPragmas, name));
}

bool isRefusedSqliteFunction(std::string_view name)
{
    return name == "load_extension" || name == "fts3_tokenizer" || name == "sqlite_log";
}

Result<Classification> classifySqlite(const TokenList &tokens)
{
    Result<Classification> kind = tokens[0].isWord("pragma")    ? classifyPragma(tokens)
                                  : tokens[0].isWord("explain") ? classifySqliteExplain(tokens)
                                                                : classifyQueryOrDml(tokens);
    RETURN_IF_FAILED(kind);
    RETURN_IF_FAILED(screenSqlite(tokens));
    return kind;
}

} // namespace countersign::sql
