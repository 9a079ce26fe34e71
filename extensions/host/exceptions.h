#pragma once

#include "mcp/base/result.h"

#include <countersign/database.h>

// The server's failures are values, and the SDK's are exceptions. These two cross the border.
namespace countersign {

template <typename T>
T valueOrThrow(Result<T> result)
{
    if (!result)
        throw sdk::Error(result.error().message);
    if constexpr (!std::is_void_v<T>)
        return std::move(*result);
}

template <typename Action>
Result<std::invoke_result_t<Action>> catching(Action action)
{
    try {
        if constexpr (std::is_void_v<std::invoke_result_t<Action>>) {
            action();
            return {};
        } else {
            return Result<std::invoke_result_t<Action>>(tl::in_place, action());
        }
    } catch (const std::exception &error) {
        return fail(Error::Code::Invalid, "{}", error.what());
    } catch (...) {
        return fail(Error::Code::Invalid,
                    "The extension threw something that is not a std::exception.");
    }
}

} // namespace countersign
