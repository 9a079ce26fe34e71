#include "mcp/database/postgresql/postgresql_statements.h"

#include "mcp/base/text.h"
#include "mcp/sql/postgresql_rules.h"

namespace countersign::postgresql {
namespace {

struct Exposure {
    std::string_view query; // Gives the name of each credential that shows.
    std::string_view remedy;
};

Exposure exposureOf(sql::SensitiveView view)
{
    switch (view) {
    case sql::SensitiveView::Settings:
        return {R"(SELECT name FROM pg_catalog.pg_settings
                   WHERE name IN ('primary_conninfo', 'archive_command', 'restore_command')
                         AND setting ~* 'password|secret|://[^/]*:.*@'
                      OR name = 'ssl_passphrase_command' AND setting <> '')",
                "Ask for other settings by name, with SHOW."};
    case sql::SensitiveView::Statistics:
        return {R"(SELECT tablename FROM pg_catalog.pg_stats
                   WHERE schemaname = 'pg_catalog'
                     AND attname IN ('rolpassword', 'umoptions', 'subconninfo', 'srvoptions')
                     AND (most_common_vals IS NOT NULL OR histogram_bounds IS NOT NULL
                          OR most_common_elems IS NOT NULL))",
                "pg_stats is readable through an account that is no superuser."};
    case sql::SensitiveView::ForeignServers:
        break;
    }
    return {R"(SELECT srvname FROM pg_catalog.pg_foreign_server
               WHERE srvoptions::text ~* 'password|pwd|secret|token|key=|://[^/]*:.*@')",
            "Credentials belong in a user mapping."};
}

} // namespace

std::string pinSettings(const Limits &limits, long long accountTimeout, Pin pin)
{
    // A second later than our own limit, whose message is the better one.
    const long long ours = std::chrono::milliseconds(limits.timeout).count() + 1000;
    const long long most = accountTimeout > 0 ? accountTimeout : std::numeric_limits<int>::max();
    return fmt::format("SELECT pg_catalog.set_config('standard_conforming_strings', 'on', {1}),"
                       "pg_catalog.set_config('client_encoding', 'UTF8', {1}),"
                       "pg_catalog.set_config('bytea_output', 'hex', {1}),"
                       "pg_catalog.set_config('extra_float_digits', '3', {1}),"
                       "pg_catalog.set_config('DateStyle', 'ISO', {1}),"
                       // So that a cursor gets the plan that EXPLAIN shows.
                       "pg_catalog.set_config('cursor_tuple_fraction', '1', {1}),"
                       "pg_catalog.set_config('statement_timeout', '{0}', {1})",
                       std::min(ours, most), pin == Pin::ForTransaction);
}

tl::unexpected<Error> refuseInexactValues()
{
    return fail(Error::Code::Refused,
                "A function changed client_encoding or extra_float_digits, so the values "
                "would not be exact. Give it a SET clause of its own for that.");
}

std::string fetchFromCursor(size_t rows, std::string_view query)
{
    std::string quote(utf8Prefix(query, 900));
    std::ranges::replace_if(quote, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    return fmt::format("FETCH {} FROM countersign -- {}", rows, quote);
}

Result<> refuseExposedCredentials(const sql::TokenList &tokens, const RunQuery &run)
{
    for (const sql::SensitiveView view : sql::sensitiveViewsIn(tokens)) {
        const Exposure exposure = exposureOf(view);
        RowCollector shown;
        RETURN_IF_FAILED(run({std::string(exposure.query)}, shown));
        if (!shown.rows.empty()) {
            return fail(Error::Code::Refused,
                        "On this server the statement could show the credentials in {}. {}",
                        shown.rows.front().text(0), exposure.remedy);
        }
    }
    return {};
}

} // namespace countersign::postgresql
