#pragma once

#include <memory>
#include <string>
#include <vector>

namespace countersign::testing {

// Some parsers, and what must hold of them whatever the input.
class FuzzTarget {
public:
    virtual ~FuzzTarget() = default;

    [[nodiscard]] virtual std::vector<std::string> seeds() const = 0;
    // Throws if a property is broken. True if the input got through to the last of the parsers.
    virtual bool run(std::string_view input) = 0;
};

// "sql", "dsn" or "messages".
[[nodiscard]] std::unique_ptr<FuzzTarget> makeFuzzTarget(std::string_view name);

[[nodiscard]] std::unique_ptr<FuzzTarget> makeSqlTarget();
[[nodiscard]] std::unique_ptr<FuzzTarget> makeDsnTarget();
[[nodiscard]] std::unique_ptr<FuzzTarget> makeMessagesTarget();

void expect(bool holds, std::string_view property, std::string_view evidence = {});

// The parts of a file in the tests folder, without the empty ones.
[[nodiscard]] std::vector<std::string> entriesOf(const char *file, const char *separator = "\n");

} // namespace countersign::testing
