#include "mcp/doctor/checks.h"
#include "tests/mcp/oauth/oauth_rig.h"

#include <QSslConfiguration>

namespace countersign::testing {

using namespace std::chrono_literals;

class ProviderKeysTest : public OAuthRig {
    Q_OBJECT

private slots:
    void initTestCase() { makeKeys(); }
    void init() { startProvider(); }
    void leavesOutKeysThatAreUnfit();
    void followsARotation();
    void unknownKeysCauseNoFloodOfFetches();
    void ridesOutAnOutage();
    void aSilentProviderHoldsUpOnlyTokensThatNeedIt();
    void namesWhatIsWrongWithTheProvider();
    void verifiesTheProvidersCertificate();
};

void ProviderKeysTest::leavesOutKeysThatAreUnfit()
{
    const std::string signedToken = token();
    for (const Json &change : {Json{{"use", "enc"}}, Json{{"key_ops", Json::array({"encrypt"})}},
                               Json{{"alg", "RS512"}}, Json{{"e", "AQ"}}, Json{{"n", 5}}}) {
        Json jwk = m_rsa->jwk;
        jwk.merge_patch(change);
        m_provider->publish(
            {jwk, 7, {{"kty", "EC"}, {"crv", "P-256"}}, {{"kty", "oct"}, {"k", "AQAB"}}});
        VERIFY_CONTAINS(verdictOf(serverWith({}), signedToken), "not signed by");
    }
    const ProviderKey weak("weak", "1024");
    m_provider->publish({weak.jwk});
    VERIFY_CONTAINS(verdictOf(serverWith({}), weak.sign("RS256", claims())), "not signed by");
    VERIFY_CONTAINS(whileServing([&] { return checkOAuthProvider(*m_settings.oauth); }).text,
                    "no key");
}

void ProviderKeysTest::followsARotation()
{
    const std::string old = token();
    const std::string next = m_curve->sign("ES256", claims());
    m_provider->publish({m_rsa->jwk});
    const ResourceServer onDemand = serverWith({.betweenFetches = 0s});
    const ResourceServer inTime = serverWith({.fresh = 0s, .betweenFetches = 0s});
    QCOMPARE(verdictOf(onDemand, old), "");
    QCOMPARE(verdictOf(inTime, old), "");

    m_provider->publish({m_curve->jwk});

    QCOMPARE(verdictOf(onDemand, next), "");
    VERIFY_CONTAINS(verdictOf(onDemand, old), "not signed by");
    QTRY_VERIFY_WITH_TIMEOUT(verdictOf(inTime, old).starts_with("The token is not signed"), 60'000);
}

void ProviderKeysTest::unknownKeysCauseNoFloodOfFetches()
{
    const std::string unknown = m_rsa->sign("RS256", claims(), {{"kid", "other"}});
    const ResourceServer server = serverWith({.betweenFetches = 1h});
    std::atomic<int> refused = 0;
    whileServing([&] {
        std::vector<std::jthread> callers(16);
        for (std::jthread &caller : callers) {
            caller = std::jthread([&] {
                for (int call = 0; call < 20; ++call)
                    refused +=
                        problemOf(server.verify(unknown)).starts_with("The token is not signed")
                            ? 1
                            : 0;
            });
        }
    });
    QCOMPARE(refused.load(), 320);
    QCOMPARE(m_provider->keyFetches, 1);
}

void ProviderKeysTest::ridesOutAnOutage()
{
    const std::string good = token();
    const ResourceServer patient = serverWith({.fresh = 0s, .stale = 0s, .betweenFetches = 0s});
    const ResourceServer strict =
        serverWith({.fresh = 0s, .stale = 0s, .usable = 0s, .betweenFetches = 0s});
    QCOMPARE(verdictOf(patient, good), "");
    QCOMPARE(verdictOf(strict, good), "");

    m_provider->metadata().status = 500;

    QCOMPARE(verdictOf(patient, good), "");
    QCOMPARE(verdictOf(patient, token({{"sub", "bob"}})), "");
    VERIFY_CONTAINS(verdictOf(strict, good), "status 500");
    const Admission unjudged = admit(good);
    VERIFY_CONTAINS(verdictOf(unjudged), "503 ");
    QCOMPARE(unjudged.error().challenge, "");
    m_provider->metadata().status = 200;
    QCOMPARE(verdictOf(strict, good), "");
}

void ProviderKeysTest::aSilentProviderHoldsUpOnlyTokensThatNeedIt()
{
    const std::string good = token();
    // Were a call, or the end of the test, to wait for the provider, it would wait for an hour.
    const ResourceServer server = serverWith({.fresh = 0s, .betweenFetches = 0s, .patience = 1h});
    QCOMPARE(verdictOf(server, good), "");
    m_provider->metadata().status = 0;
    const int requestsBefore = m_provider->requests;

    QCOMPARE(verdictOf(server, good), "");
    QTRY_VERIFY_WITH_TIMEOUT(m_provider->requests > requestsBefore, 60'000);
    QCOMPARE(verdictOf(server, token({{"sub", "bob"}})), "");
    VERIFY_CONTAINS(verdictOf(serverWith({.patience = 100ms}), good), "did not answer in time");
}

void ProviderKeysTest::namesWhatIsWrongWithTheProvider()
{
    MockProvider &provider = *m_provider;
    const auto sound = provider.answers;
    const auto findingAfter = [&](const std::string &path, const MockProvider::Answer &answer) {
        provider.answers = sound;
        provider.answers[path] = answer;
        return whileServing([&] { return checkOAuthProvider(*m_settings.oauth); }).text;
    };
    const std::string metadata = "/realm/.well-known/openid-configuration";
    VERIFY_CONTAINS(findingAfter("/", {}), "signing keys: 2");
    VERIFY_CONTAINS(findingAfter(metadata, {Json{{"issuer", provider.issuer + "/"}}.dump()}),
                    "/realm/\", and the settings say");
    VERIFY_CONTAINS(
        findingAfter(metadata,
                     {Json{{"issuer", provider.issuer}, {"jwks_uri", "file:///keys"}}.dump()}),
        "jwks_uri");
    VERIFY_CONTAINS(findingAfter("/keys", {"", 302, provider.origin + metadata}), "status 302");
    VERIFY_CONTAINS(findingAfter("/keys", {"<html>"}), "not a set of");
    VERIFY_CONTAINS(findingAfter("/keys", {std::string(5 << 20, ' ')}), "larger than 1 MiB");

    provider.answers = {{"/.well-known/oauth-authorization-server/realm", sound.at(metadata)},
                        {"/keys", sound.at("/keys")}};
    QCOMPARE(verdictOf(admit(token())), "");
}

void ProviderKeysTest::verifiesTheProvidersCertificate()
{
    const CertificateAuthority authority;
    MockProvider secure(authority.issue("127.0.0.1"));
    const MockProvider misnamed(authority.issue("other.example"));
    secure.publish({m_rsa->jwk});
    const auto problemWith = [](const MockProvider &provider) {
        return problemOf(whileServing([&] { return fetchSigningKeys(provider.issuer, 60s); }));
    };
    VERIFY_CONTAINS(problemWith(secure), "SSL handshake failed");

    QSslConfiguration trusting = QSslConfiguration::defaultConfiguration();
    trusting.addCaCertificates(authority.caFile());
    QSslConfiguration::setDefaultConfiguration(trusting);

    QCOMPARE(problemWith(secure), "");
    VERIFY_CONTAINS(problemWith(misnamed), "SSL handshake failed");
    secure.metadata() = {
        Json{{"issuer", secure.issuer}, {"jwks_uri", m_provider->origin + "/keys"}}.dump()};
    VERIFY_CONTAINS(problemWith(secure), "jwks_uri is not an https");
}

COUNTERSIGN_TEST(ProviderKeysTest)

} // namespace countersign::testing

#include "provider_keys_test.moc"
