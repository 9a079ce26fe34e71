#pragma once

#include <fmt/core.h>
#include <tl/expected.hpp>

#include <string>

namespace countersign {

struct Error {
    enum class Code {
        Invalid,      // The input is wrong.
        Refused,      // The input is understood, and not allowed.
        NotFound,     // No such connection, table or secret.
        Database,     // The engine rejected the statement.
        Disconnected, // The connection broke; nothing was committed.
        Unavailable,  // A database, file, port or keychain cannot be used now.
        Conflict,     // Another writer got in between; nothing was committed.
        Cancelled,
        TimedOut,
        CommitUnknown, // A commit got no answer.
    };

    Code code;
    std::string message; // Says what to do next. Never holds a secret.
};

template <typename T = void>
using Result = tl::expected<T, Error>;

template <typename... Args>
[[nodiscard]] tl::unexpected<Error> fail(Error::Code code, fmt::format_string<Args...> format,
                                         Args &&...args)
{
    return tl::unexpected(Error{code, fmt::format(format, std::forward<Args>(args)...)});
}

[[nodiscard]] inline tl::unexpected<Error> fail(Error error)
{
    return tl::unexpected(std::move(error));
}

} // namespace countersign

// Returns the failure of `expression`, a Result, from the enclosing function.
#define RETURN_IF_FAILED(expression)                                                               \
    do {                                                                                           \
        if (const auto &checkedResult = (expression); !checkedResult)                              \
            return ::countersign::fail(checkedResult.error());                                     \
    } while (false)
