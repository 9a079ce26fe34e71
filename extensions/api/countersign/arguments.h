#pragma once

#include <countersign/call.h>
#include <countersign/reply.h>

namespace countersign::sdk {

// Names one parameter of a typed handler. Its C++ type gives the rest of its schema.
struct Argument {
    std::string name;
    std::string description = {};
    Json constraints = {}; // More JSON Schema keywords. With "default", it may be left out.
};

namespace detail {

template <typename T>
inline constexpr bool isOptional = false;
template <typename T>
inline constexpr bool isOptional<std::optional<T>> = true;

template <typename T>
Json schemaOf()
{
    if constexpr (isOptional<T>)
        return schemaOf<typename T::value_type>();
    else if constexpr (std::is_same_v<T, Json>)
        return Json::object();
    else if constexpr (std::is_same_v<T, std::string>)
        return {{"type", "string"}};
    else if constexpr (std::is_same_v<T, bool>)
        return {{"type", "boolean"}};
    else if constexpr (std::is_floating_point_v<T>)
        return {{"type", "number"}};
    else if constexpr (std::is_integral_v<T>)
        return {{"type", "integer"}};
    else
        return {{"type", "array"}, {"items", schemaOf<typename T::value_type>()}};
}

template <typename T>
T valueAs(const Json &value, const std::string &name)
{
    if constexpr (isOptional<T>) {
        return value.is_null() ? T() : T(valueAs<typename T::value_type>(value, name));
    } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
        // A plain conversion would wrap round.
        if (std::to_string(value.get<T>()) != value.dump())
            throw Error("The argument " + name + " is out of range.");
        return value.get<T>();
    } else if constexpr (requires(T list) { list.emplace_back(); } && !std::is_same_v<T, Json>) {
        T list;
        for (const Json &item : value)
            list.push_back(valueAs<typename T::value_type>(item, name));
        return list;
    } else {
        return value.get<T>();
    }
}

void addProperty(Json &schema, const Argument &argument, Json property, bool isOptional);
// What was given, else its default, else null.
[[nodiscard]] const Json &valueOf(const Json &given, const Argument &argument);

} // namespace detail
} // namespace countersign::sdk
