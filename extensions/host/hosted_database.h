#pragma once

#include "mcp/gate/database_access.h"

#include <countersign/database.h>

namespace countersign {

class HostedCall;

// An extension's way to the gate, until it is closed with its call or its ToolContext.
class HostedDatabase final : public sdk::DatabaseAccess {
public:
    HostedDatabase(HostedCall &call, std::string dsnArgument);

    [[nodiscard]] std::string dbms() override;
    [[nodiscard]] sdk::Json query(const std::string &sql, const sdk::Params &params) override;
    [[nodiscard]] std::shared_ptr<sdk::Transaction>
    transaction(std::chrono::seconds timeout) override;

    [[nodiscard]] Result<ConnectionFacts> facts() const;
    // Rolls back whatever is still open.
    void close();

private:
    class HostedTransaction;

    [[nodiscard]] Result<> checkOpen() const;
    [[nodiscard]] const CallContext &context() const;
    [[nodiscard]] std::string_view connection() const;

    HostedCall *m_call; // Null once closed.
    std::optional<CallContext> m_contextWithDsn;
    std::vector<std::shared_ptr<HostedTransaction>> m_transactions;
};

} // namespace countersign
