#pragma once

#include "mcp/base/json.h"

#include <map>
#include <optional>
#include <vector>

namespace countersign {

// What the bridge remembers of the messages that pass, so that a client can outlive its server: the
// requests that await a response, and those whose effect must be set up again. Calls never are.
class BridgedSession {
public:
    // Spares the usual message a full parse. False, with nothing noted, for any other.
    [[nodiscard]] bool noteIfToolCall(std::string_view line);
    // `line` is the text of `message`.
    void noteFromClient(const Json &message, const std::string &line);
    // False for a line that the client must not get.
    [[nodiscard]] bool passesFromServer(std::string_view line);

    // Gives an error for each request that the lost server has not answered.
    [[nodiscard]] std::vector<std::string> loseServer();
    // The lines that bring a new server to where the last one was.
    [[nodiscard]] std::string replay();
    // As it does while the client's token waits for confirmation.
    [[nodiscard]] bool serverRefusedReplay() const { return m_serverRefusedReplay; }
    [[nodiscard]] bool expectsNotifications() const;

private:
    struct Setting {
        std::string key; // A later one of the same key replaces it.
        std::string request;
        bool isRemoval = false;
    };
    struct Subscription {
        std::string request;
        bool isAcknowledged = false;
    };

    [[nodiscard]] bool passesResponse(const std::string &id, bool isSuccess);
    [[nodiscard]] bool passesAcknowledgement(std::string_view line);

    // By id, as JSON text. A setting counts once the server has accepted it.
    std::map<std::string, std::optional<Setting>> m_inFlight;
    std::map<std::string, Subscription> m_subscriptions;
    std::map<std::string, std::string> m_settings; // "initialize" sorts first.
    bool m_serverRefusedReplay = false;
};

} // namespace countersign
