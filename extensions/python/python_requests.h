#pragma once

#include <countersign/call.h>

namespace countersign {

// Does, through the SDK, what a Python handler asks for during one call.
class PythonRequests {
public:
    explicit PythonRequests(sdk::Call &call) : m_call(call) {}

    // Throws what the SDK throws.
    [[nodiscard]] sdk::Json perform(const sdk::Json &request);

private:
    [[nodiscard]] sdk::Json confirm(const sdk::Json &request);
    [[nodiscard]] sdk::Json inTransaction(std::string_view action, const sdk::Json &request);

    sdk::Call &m_call;
    std::vector<std::shared_ptr<sdk::Transaction>> m_transactions;
};

} // namespace countersign
