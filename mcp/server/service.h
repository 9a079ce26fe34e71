#pragma once

#include "mcp/approval/approver.h"
#include "mcp/base/event_loop.h"
#include "mcp/protocol/registry.h"
#include "mcp/settings/home.h"

namespace countersign {

class Allowances;
class ApprovalQueue;
class ClientDirectory;
class HttpSite;
class UndoStore;
class WriteDesk;

// The embedded server, whole: what the desktop app and the standalone server have in common.
// Its changing calls come from one thread at a time, and none waits for a database or a client.
class Service {
public:
    struct Options {
        Approver &approver;
        KeychainLookup keychain; // Empty: connections in the keychain cannot be used.
        // From any thread: a connection's state or an allowance changed, or a client called for the
        // first time.
        Task onStateChanged;
        // From any thread: the app was launched a second time.
        Task onShowRequested;
        // Lets callers name a database of their own to read, as index_dsn. Never in the desktop
        // app.
        bool takesDsnArguments = false;
        // Answers GET /health, which needs no token.
        bool reportsHealth = false;
    };

    // Claims the home, and opens its audit log. Serves nothing until told to listen.
    [[nodiscard]] static Result<std::unique_ptr<Service>> open(const Home &home,
                                                               const Options &options);
    ~Service();

    // `newDsns` names connections whose DSN in the keychain has changed.
    void apply(const Settings &settings, const std::vector<std::string> &newDsns = {});
    // Builds a new server from the built-in tools and then each provider. One that fails adds
    // nothing.
    std::vector<Result<>> setProviders(const std::vector<Provider> &providers);

    // Replaces an earlier HTTP listener. Returns the port.
    [[nodiscard]] Result<int> listenForHttp(int port);
    [[nodiscard]] Result<int> listenForHttp(const HttpSite &site, int port);
    [[nodiscard]] Result<> listenForBridges();
    // Returns the task that starts serving them. Whoever started this process could open its
    // databases anyway, so `token` may be empty.
    [[nodiscard]] Task takeStandardStreams(const std::string &token, Task onEnd);

    // Takes no more calls, and denies what waits for approval. Calls that are still running after
    // `grace` are cancelled. Lets the replies out.
    void drain(std::chrono::milliseconds grace = {});

    [[nodiscard]] EventLoop &loop();
    [[nodiscard]] DatabaseAccess &database();
    [[nodiscard]] ApprovalQueue &approvals();
    [[nodiscard]] Allowances &allowances();
    [[nodiscard]] AuditLog &audit();
    [[nodiscard]] UndoStore &undoRecords();
    [[nodiscard]] WriteDesk &writes();
    [[nodiscard]] const ClientDirectory &clients() const;
    [[nodiscard]] const ConnectionDirectory &connections() const;

private:
    struct Parts;
    explicit Service(std::unique_ptr<Parts> parts);

    std::unique_ptr<Parts> m_parts;
};

} // namespace countersign
