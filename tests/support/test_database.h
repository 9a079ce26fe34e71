#pragma once

#include <string>

namespace countersign::testing {

// A throwaway database, reached without the product, to set up and to check what really happened.
class TestDatabase {
public:
    virtual ~TestDatabase() = default;

    // With every right, so that only the gate stands in the way.
    [[nodiscard]] virtual std::string dsn() const = 0;
    // Runs a script, and gives the last result's first value. A failure ends the test run.
    virtual std::string run(const std::string &script) = 0;
};

} // namespace countersign::testing
