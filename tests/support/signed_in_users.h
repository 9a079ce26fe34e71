#pragma once

#include "tests/support/mock_provider.h"
#include "tests/support/test_server.h"

namespace countersign::testing {

// People whose tokens name a database role, and have every scope.
class SignedInUsers {
public:
    SignedInUsers() { m_provider.publish({m_key.jwk}); }

    // Lets them use all of the server's connections.
    void admitTo(TestServer &server, std::vector<std::string> roles = {"sales", "support"}) const
    {
        server.settings.oauth = OAuthSettings{.issuer = m_provider.issuer,
                                              .resource = resource,
                                              .roleClaim = "role",
                                              .allowedRoles = std::move(roles)};
        for (const ConnectionSettings &connection : server.settings.connections)
            server.settings.oauth->connections.push_back(connection.name);
        server.apply();
    }

    // The calls that follow are of the user with this role.
    TestServer &as(TestServer &server, const std::string &role)
    {
        std::string &token = m_tokens[role];
        if (token.empty()) {
            token = m_key.sign("ES256", {{"iss", m_provider.issuer},
                                         {"aud", resource},
                                         {"sub", "user-" + std::to_string(m_tokens.size())},
                                         {"role", role},
                                         {"scope", "mcp:read mcp:write mcp:admin"},
                                         {"exp", QDateTime::currentSecsSinceEpoch() + 3600}});
        }
        server.token = QByteArray::fromStdString(token);
        return server;
    }

private:
    static constexpr const char *resource = "https://db.example/mcp";

    ProviderKey m_key{"key", "P-256"};
    MockProvider m_provider;
    std::map<std::string, std::string> m_tokens;
};

} // namespace countersign::testing
