#pragma once

#include "mcp/access/client_directory.h"
#include "mcp/base/crypto.h"
#include "mcp/oauth/resource_server.h"
#include "tests/support/mock_provider.h"

#include <future>

namespace countersign::testing {

inline constexpr const char *resourceUrl = "https://db.example/mcp";

// The provider answers from this thread, so whatever waits for it runs on another.
template <typename Work>
auto whileServing(const Work &work)
{
    auto result = std::async(std::launch::async, work);
    while (result.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready)
        QCoreApplication::processEvents();
    return result.get();
}

inline std::string verdictOf(const ResourceServer &server, const std::string &token)
{
    return problemOf(whileServing([&] { return server.verify(token); }));
}

inline std::string verdictOf(const Admission &admission)
{
    return admission ? ""
                     : fmt::format("{} {}", admission.error().status, admission.error().message);
}

inline long long secondsFromNow(int seconds)
{
    return currentInstant().time_since_epoch().count() + seconds;
}

// A provider with two keys, and settings that take its tokens.
class OAuthRig : public QObject {
protected:
    void makeKeys()
    {
        m_rsa.emplace("rsa", "2048");
        m_curve.emplace("curve", "P-256");
    }

    void startProvider()
    {
        m_provider = std::make_unique<MockProvider>();
        m_provider->publish({m_rsa->jwk, m_curve->jwk});
        m_settings = {.connections = {{.name = "shop", .dsnEnv = "A", .mode = QueryMode::ReadWrite},
                                      {.name = "payroll", .dsnEnv = "B"}},
                      .clients = {{.name = "ci", .tokenSha256 = sha256Hex("ci")}},
                      .oauth = OAuthSettings{.issuer = m_provider->issuer,
                                             .resource = resourceUrl,
                                             .connections = {"SHOP"},
                                             .impersonates = false}};
        m_clients = std::make_unique<ClientDirectory>();
        m_clients->apply(m_settings);
    }

    // `changes` is a JSON merge patch.
    [[nodiscard]] Json claims(const Json &changes = Json::object()) const
    {
        Json all{{"iss", m_provider->issuer}, {"aud", resourceUrl},  {"sub", "ann"},
                 {"client_id", "editor"},     {"scope", "mcp:read"}, {"exp", secondsFromNow(3600)}};
        all.merge_patch(changes);
        return all;
    }

    [[nodiscard]] std::string token(const Json &changes = Json::object()) const
    {
        return m_rsa->sign("RS256", claims(changes));
    }

    [[nodiscard]] Admission admit(const std::string &token) const
    {
        return whileServing([&] { return m_clients->admit(token); });
    }

    [[nodiscard]] ResourceServer serverWith(const KeyCache::Times &times) const
    {
        return {m_settings, std::make_shared<KeyCache>(m_provider->issuer, times)};
    }

    std::optional<ProviderKey> m_rsa;
    std::optional<ProviderKey> m_curve;
    std::unique_ptr<MockProvider> m_provider;
    Settings m_settings;
    std::unique_ptr<ClientDirectory> m_clients;
};

} // namespace countersign::testing
