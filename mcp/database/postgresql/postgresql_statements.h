#pragma once

#include "mcp/database/rows.h"
#include "mcp/database/work_limits.h"
#include "mcp/sql/token_list.h"

#include <functional>

// The SQL that surrounds a caller's statement on PostgreSQL, whether through libpq or ODBC.
namespace countersign::postgresql {

inline constexpr std::string_view declareCursor = "DECLARE countersign NO SCROLL CURSOR FOR ";
// The server makes a whole batch before it sends a row, and this many long rows fill a reply.
inline constexpr size_t firstBatchRows = 20;

// A rollback leaves these behind, if a function has made them.
inline constexpr const char *releaseLocks = "SELECT pg_catalog.pg_advisory_unlock_all()";
inline constexpr const char *releaseStatements = "DEALLOCATE ALL";

// A function can change these under the statement that calls it.
inline constexpr std::string_view stayedExact =
    "pg_catalog.current_setting('extra_float_digits') = '3' AND pg_catalog.pg_client_encoding() = "
    "'UTF8'";
[[nodiscard]] tl::unexpected<Error> refuseInexactValues();

// For a read inside a write's transaction.
inline constexpr const char *enterRead[] = {"SAVEPOINT countersign",
                                            "SET LOCAL transaction_read_only = on"};
inline constexpr const char *leaveRead[] = {"ROLLBACK TO countersign", "RELEASE countersign"};

// In milliseconds; 0 for none.
inline constexpr const char *accountTimeoutQuery =
    "SELECT setting FROM pg_catalog.pg_settings WHERE name = 'statement_timeout'";

// Fixes what moves the end of a string or rounds a value, and sets a time limit for when we cannot
// cancel. It lasts for one transaction, so it holds behind a pooler and leaves nothing there.
// For the session, it serves where there is no pooler or no transaction.
enum class Pin { ForTransaction, ForSession };
[[nodiscard]] std::string pinSettings(const Limits &limits, long long accountTimeout,
                                      Pin pin = Pin::ForTransaction);

// Quotes `query` in a comment, for whoever looks at pg_stat_activity.
[[nodiscard]] std::string fetchFromCursor(size_t rows, std::string_view query);

using RunQuery = std::function<Result<>(const sql::Admitted &, RowSink &)>;

// Refuses a statement that uses a view in which this server shows a credential to this account.
[[nodiscard]] Result<> refuseExposedCredentials(const sql::TokenList &tokens, const RunQuery &run);

} // namespace countersign::postgresql
