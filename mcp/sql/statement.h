#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace countersign::sql {

enum class Dialect { Sqlite, PostgreSql, MySql, Odbc };

using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string>;

// As a caller wrote it: `?` marks each parameter, on every engine.
struct Statement {
    std::string text;
    std::vector<Value> params;

    bool operator==(const Statement &) const = default;
};

enum class Effect { Read, Write };

// One statement of a known kind, with the engine's own placeholders. Engines run nothing else.
struct Admitted {
    std::string text;
    std::vector<Value> params;
    Effect effect = Effect::Read;
    std::string verb = "SELECT"; // What it does, in capitals; for WITH, what follows the CTEs.
};

// The value as a SQL literal, for people to read. Never sent to an engine.
[[nodiscard]] std::string displayLiteral(const Value &value);

} // namespace countersign::sql
