#pragma once

#include "extensions/host/activity.h"
#include "mcp/server/service.h"

#include <countersign/call.h>

namespace countersign {

class HostedDatabase;

// One call to an extension. It may do what both its caller and the extension may.
class HostedCall final : public sdk::Call {
public:
    struct Target {
        std::string connection; // Empty: the caller's only one.
        std::string dsnArgument;
        bool isReadOnly = false;
    };

    HostedCall(Service &service, const CallContext &context, const ExtensionSettings &extension,
               ExtensionActivity &activity, const std::atomic<bool> &isRetired, Target target);
    ~HostedCall() override { closeDatabases(); }

    // Every call that a handler gets is one of these, so our own fronts may ask for more.
    [[nodiscard]] static HostedCall &of(sdk::Call &call) { return static_cast<HostedCall &>(call); }

    [[nodiscard]] std::optional<std::string> currentUser() const override
    {
        return m_context.caller->user;
    }
    [[nodiscard]] std::vector<std::string> currentScopes() const override;
    [[nodiscard]] sdk::DatabaseAccess &database() override;
    [[nodiscard]] sdk::ToolContext resolve(const std::string &dsnArgument) override;
    [[nodiscard]] bool requestWriteConfirmation(const std::string &description,
                                                const sdk::Details &details,
                                                std::chrono::seconds timeout) override;
    [[nodiscard]] std::string whyNotConfirmed() const override { return m_whyNotConfirmed; }
    [[nodiscard]] bool isCancelled() const override
    {
        return m_context.cancellation.stop_requested();
    }
    void reportProgress(double progress, std::optional<double> total,
                        std::string_view message) override;
    void log(std::string_view level, std::string_view message) override;

    [[nodiscard]] Service &service() const { return m_service; }
    [[nodiscard]] const CallContext &context() const { return m_context; }
    [[nodiscard]] const Target &target() const { return m_target; }
    // Of the call's connection; the defaults if it has none.
    [[nodiscard]] ConnectionSettings connectionSettings() const;
    [[nodiscard]] Result<> requireGrant(std::string_view scope) const;
    [[nodiscard]] Result<std::unique_ptr<Transaction>> beginApproved();
    void countCommit() { ++m_commitCount; }
    [[nodiscard]] size_t commitCount() const { return m_commitCount; }
    void noteDoubt() { m_hasDoubt = true; }
    // Once the databases are closed: whether a transaction's outcome is unknown.
    [[nodiscard]] bool hasDoubt() const { return m_hasDoubt; }
    // Rolls back whatever is still open.
    void closeDatabases();

private:
    struct Approval {
        std::string id;
        WriteTarget target;
    };

    [[nodiscard]] Result<WriteTarget> writeTarget() const;
    Result<std::unique_ptr<Transaction>> beginUnattended();
    [[nodiscard]] Result<Approval> ask(const std::string &description, const sdk::Details &details,
                                       std::chrono::seconds timeout);

    Service &m_service;
    const CallContext &m_context;
    const ExtensionSettings &m_extension;
    ExtensionActivity &m_activity;
    const std::atomic<bool> &m_isRetired;
    const Target m_target;
    std::optional<Approval> m_unusedApproval;
    std::string m_whyNotConfirmed;
    size_t m_commitCount = 0;
    bool m_hasDoubt = false;
    std::vector<std::shared_ptr<HostedDatabase>> m_databases; // The first is database()'s.
};

} // namespace countersign
