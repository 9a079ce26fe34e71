#pragma once

#include "mcp/database/dsn.h"

// The steps of parseDsn(). Each form of DSN is first split into fields.
namespace countersign::dsn_syntax {

struct Field {
    std::string name; // As typed.
    std::string value;
    // It follows a password that may have run on into it, so no message may quote its name.
    bool mayBeSecret = false;
};

using Fields = std::vector<Field>;

// `url` is what follows the scheme's "://".
[[nodiscard]] Result<Fields> splitUrl(std::string_view url);
[[nodiscard]] Result<Fields> splitKeyValues(std::string_view text);
[[nodiscard]] Result<Fields> splitOdbc(std::string_view text);

[[nodiscard]] Result<Dsn> fromFields(sql::Dialect dialect, const Fields &fields);

// Text that is plainly not percent-encoded stays as it is.
[[nodiscard]] Result<std::string> decoded(std::string_view text);
[[nodiscard]] bool namesSecret(std::string_view name);
// Whether `value` has "password=" or the like inside it.
[[nodiscard]] bool embedsSecret(std::string_view value);
// Whether the regular expression, a literal, is found in `text` in any letter case.
[[nodiscard]] bool matches(std::string_view text, const char *pattern);

} // namespace countersign::dsn_syntax
