#pragma once

#include "mcp/server/service.h"

#include <countersign/extension.h>

namespace countersign {

// One call to an extension's tool. It may do what both its caller and the extension may.
class HostedCall final : public sdk::Call, private sdk::DatabaseAccess {
public:
    struct Approval {
        std::string id;
        WriteTarget target;
    };

    HostedCall(Service &service, const CallContext &context, const ExtensionSettings &extension,
               std::string connection);
    // Rolls back whatever is still open.
    ~HostedCall() override;

    [[nodiscard]] std::optional<std::string> currentUser() const override
    {
        return m_context.caller->user;
    }
    [[nodiscard]] std::vector<std::string> currentScopes() const override;
    [[nodiscard]] sdk::DatabaseAccess &database() override { return *this; }
    [[nodiscard]] bool requestWriteConfirmation(const std::string &description,
                                                const sdk::Details &details,
                                                std::chrono::seconds timeout) override;
    [[nodiscard]] std::string whyNotConfirmed() const override { return m_whyNotConfirmed; }
    [[nodiscard]] bool isCancelled() const override
    {
        return m_context.cancellation.stop_requested();
    }

private:
    class HostedTransaction;

    [[nodiscard]] Json query(const std::string &sql, const sdk::Params &params) override;
    [[nodiscard]] std::shared_ptr<sdk::Transaction>
    transaction(std::chrono::seconds timeout) override;

    [[nodiscard]] Result<> requireGrant(std::string_view scope) const;
    [[nodiscard]] Result<Approval> ask(const std::string &description, const sdk::Details &details,
                                       std::chrono::seconds timeout);
    [[nodiscard]] Result<std::unique_ptr<Transaction>> beginApproved();

    Service &m_service;
    const CallContext &m_context;
    const ExtensionSettings &m_extension;
    const std::string m_connection;
    std::optional<Approval> m_unusedApproval;
    std::string m_whyNotConfirmed;
    std::vector<std::shared_ptr<HostedTransaction>> m_transactions;
};

} // namespace countersign
