#include "mcp/base/text.h"
#include "tests/mcp/oauth/oauth_rig.h"
#include "tests/support/sqlite_database.h"
#include "tests/support/test_server.h"

namespace countersign::testing {

// Declared first, since moc loses its way in raw strings.
class OAuthTest : public OAuthRig {
    Q_OBJECT

private slots:
    void initTestCase() { makeKeys(); }
    void init() { startProvider(); }
    void takesEachAlgorithm();
    void judgesClaims_data();
    void judgesClaims();
    void refusesWhatTheProviderDidNotSign();
    void readsScopes();
    void resolvesTheRole_data();
    void resolvesTheRole();
    void aRefreshedTokenIsTheSameCaller();
    void whatATokenStartedOutlastsItButNotTheSettings();
    void describesItselfAndChallenges();
    void servesOverHttp();
};

void OAuthTest::takesEachAlgorithm()
{
    const ProviderKey p384("p384", "P-384");
    const ProviderKey p521("p521", "P-521");
    m_provider->publish({m_rsa->jwk, m_curve->jwk, p384.jwk, p521.jwk});
    for (const std::string &signedToken :
         {token(), m_rsa->sign("RS384", claims()),
          m_rsa->sign("RS512", claims(), {{"kid", nullptr}}), m_rsa->sign("PS256", claims()),
          m_rsa->sign("PS384", claims()), m_rsa->sign("PS512", claims()),
          m_curve->sign("ES256", claims()), p384.sign("ES384", claims()),
          p521.sign("ES512", claims())}) {
        const Admission caller = admit(signedToken);
        QCOMPARE(verdictOf(caller), "");
        QCOMPARE((*caller)->name, "oauth:ann via editor");
        QVERIFY((*caller)->mayUse("shop") && !(*caller)->mayUse("payroll"));
        QVERIFY(!(*caller)->isImpersonated && !(*caller)->user);
        QVERIFY(!m_clients->authenticate(signedToken));
    }
    QCOMPARE(m_provider->keyFetches, 1);
}

void OAuthTest::judgesClaims_data()
{
    QTest::addColumn<QByteArray>("changes");
    QTest::addColumn<QString>("problem");
    const auto add = [](const char *name, const Json &changes, const char *problem) {
        QTest::newRow(name) << QByteArray::fromStdString(changes.dump()) << problem;
    };
    add("among audiences", {{"aud", Json::array({"other", resourceUrl})}}, "");
    add("fractional expiry", {{"exp", double(secondsFromNow(3600)) + 0.5}}, "");
    add("clock a little ahead", {{"nbf", secondsFromNow(10)}}, "");
    add("another issuer", {{"iss", "https://other.example"}}, "issuer is not");
    add("no issuer", {{"iss", nullptr}}, "issuer is not");
    add("another audience", {{"aud", "https://db.example/mcp2"}}, "audience is not");
    add("no audience", {{"aud", nullptr}}, "audience is not");
    add("audience in an object", {{"aud", {{"a", resourceUrl}}}}, "audience is not");
    add("expired", {{"exp", secondsFromNow(-31)}}, "has expired");
    add("no expiry", {{"exp", nullptr}}, "no expiry");
    add("expiry as text", {{"exp", "4000000000"}}, "no expiry");
    add("endless expiry", {{"exp", 1e18}}, "no expiry");
    add("too early", {{"nbf", secondsFromNow(3600)}}, "not valid yet");
    add("start as text", {{"nbf", "0"}}, "not valid yet");
    add("no subject", {{"sub", nullptr}}, "subject");
    add("subject over two lines", {{"sub", "ann\nbob"}}, "subject");
    add("bound to a key", {{"cnf", {{"jkt", "x"}}}}, "bound to a key");
    add("too long", {{"pad", std::string(20'000, 'x')}}, "longer than 16 KiB");
}

void OAuthTest::judgesClaims()
{
    QFETCH(QByteArray, changes);
    QFETCH(QString, problem);
    const Admission caller = admit(token(Json::parse(changes.toStdString())));
    QCOMPARE(caller.has_value(), problem.isEmpty());
    if (caller)
        return;
    VERIFY_CONTAINS(caller.error().message, problem.toStdString());
    QCOMPARE(caller.error().status, 401);
    QCOMPARE(m_provider->requests, 0);
}

void OAuthTest::refusesWhatTheProviderDidNotSign()
{
    const std::string good = token();
    const auto parts = split(good, '.');
    const auto withHeader = [&](const Json &header, std::string_view signature) {
        return fmt::format("{}.{}.{}", toBase64Url(header.dump()), parts[1], signature);
    };
    const ProviderKey stranger("curve", "P-256");
    const std::pair<std::string, const char *> cases[] = {
        {fmt::format("{}.{}.{}", parts[0], toBase64Url(claims({{"sub", "bob"}}).dump()), parts[2]),
         "not signed by"},
        {good.substr(0, good.size() - 8), "not signed by"},
        {stranger.sign("ES256", claims()), "not signed by"},
        {stranger.sign("ES256", claims(), {{"jwk", stranger.jwk}, {"kid", nullptr}}),
         "not signed by"},
        {m_curve->sign("RS256", claims()), "not signed by"},
        {m_curve->sign("ES384", claims()), "not signed by"},
        {withHeader({{"alg", "ES256"}, {"kid", "curve"}}, std::string(86, 'A')), "not signed by"},
        {withHeader({{"alg", "none"}}, ""), "not a signed"},
        {withHeader({{"alg", "none"}}, parts[2]), "algorithm"},
        {withHeader({{"alg", "HS256"}, {"kid", "rsa"}}, parts[2]), "algorithm"},
        {withHeader({{"alg", 5}}, parts[2]), "algorithm"},
        {m_rsa->sign("RS256", claims(), {{"crit", Json::array({"b64"})}}), "crit"},
        {good + "\xff", "not a signed"},
        {"..", "not a signed"},
        {"opaque", "must be a signed JWT"}};
    for (const auto &[bad, problem] : cases) {
        const std::string verdict = verdictOf(admit(bad));
        VERIFY_CONTAINS(verdict, "401 ");
        VERIFY_CONTAINS(verdict, problem);
    }
    QCOMPARE(verdictOf(admit(good)), "");
}

void OAuthTest::readsScopes()
{
    const auto scopesFrom = [this](const Json &changes) {
        return joined(admit(token(changes)).value()->scopes);
    };
    QCOMPARE(scopesFrom({{"scope", " mcp:read  mcp:write"}}), "mcp:read, mcp:write");
    QCOMPARE(scopesFrom({{"scope", nullptr}, {"scp", "a b"}}), "a, b");
    QCOMPARE(scopesFrom({{"scope", nullptr}, {"scp", Json::array({"a", "b"})}}), "a, b");
    QCOMPARE(scopesFrom({{"scope", nullptr}}), "");
}

void OAuthTest::resolvesTheRole_data()
{
    QTest::addColumn<QByteArray>("claim");
    QTest::addColumn<QByteArray>("changes");
    QTest::addColumn<QByteArray>("role");
    const auto add = [](const char *name, const QByteArray &claim, const QByteArray &changes,
                        const QByteArray &role) {
        QTest::newRow(name) << claim << changes << role;
    };
    add("text", "role", R"({"role": "sales"})", "sales");
    add("one allowed among others", "groups", R"({"groups": ["staff", "audit", "audit"]})",
        "audit");
    add("a URL for a name", "https://a.example/role", R"({"https://a.example/role": "sales"})",
        "sales");
    add("nested", "/realm~1x/roles", R"({"realm/x": {"roles": ["sales"]}})", "sales");
    add("two allowed", "groups", R"({"groups": ["sales", "audit"]})", "");
    add("not allowed", "role", R"({"role": "postgres"})", "");
    add("letter case", "role", R"({"role": "Sales"})", "");
    add("missing", "/a/b", R"({"a": 1, "role": "sales"})", "");
}

void OAuthTest::resolvesTheRole()
{
    QFETCH(QByteArray, claim);
    QFETCH(QByteArray, changes);
    QFETCH(QByteArray, role);
    m_settings.oauth->impersonates = true;
    m_settings.oauth->roleClaim = claim.toStdString();
    m_settings.oauth->allowedRoles = {"sales", "audit"};
    const std::string signedToken = token(Json::parse(changes.toStdString()));
    const auto caller = must(whileServing([&] { return serverWith({}).verify(signedToken); }));
    QVERIFY(caller->isImpersonated);
    QCOMPARE(caller->user.value_or(""), role.toStdString());

    QVERIFY(serverWith({}).refresh(caller));
    m_settings.oauth->allowedRoles = {};
    QCOMPARE(!serverWith({}).refresh(caller), !role.isEmpty());
}

void OAuthTest::aRefreshedTokenIsTheSameCaller()
{
    const auto first = admit(token()).value();
    const auto isSame = [&](const Json &changes) {
        return admit(token(changes)).value()->isSameAs(*first);
    };
    QVERIFY(isSame({{"jti", "2"}, {"exp", secondsFromNow(7200)}, {"scope", "mcp:read mcp:write"}}));
    QVERIFY(!isSame({{"sub", "bob"}}));
    QVERIFY(!isSame({{"client_id", "other"}}));
    QVERIFY(!isSame({{"sub", "ann via editor"}, {"client_id", nullptr}}));
}

void OAuthTest::whatATokenStartedOutlastsItButNotTheSettings()
{
    std::string brief;
    Admission caller = tl::unexpected(Rejection());
    // On a loaded machine it may expire before it is first used.
    for (int life = 2; !caller && life < 60; life *= 2)
        caller = admit(brief = token({{"exp", secondsFromNow(life - 30)}}));
    QCOMPARE(verdictOf(caller), "");
    QTRY_COMPARE_WITH_TIMEOUT(verdictOf(admit(brief)), "401 The token has expired.", 90'000);
    QVERIFY(m_clients->refresh(*caller));

    m_settings.oauth->connections = {"payroll"};
    m_clients->apply(m_settings);
    QVERIFY(!m_clients->refresh(*caller)->mayUse("shop"));
    QVERIFY(admit(token()).value()->mayUse("payroll"));
    QCOMPARE(m_provider->keyFetches, 1);
    m_settings.oauth->audience = "other";
    m_clients->apply(m_settings);
    QVERIFY(!m_clients->refresh(*caller));
    QCOMPARE(verdictOf(admit(token({{"aud", "other"}}))), "");
    m_clients->apply({});
    QVERIFY(!m_clients->refresh(*caller));
}

void OAuthTest::describesItselfAndChallenges()
{
    const std::string path = "/.well-known/oauth-protected-resource";
    const Json metadata = Json::parse(m_clients->resourceMetadataAt(path + "/mcp").value());
    QCOMPARE(metadata["resource"], Json(resourceUrl));
    QCOMPARE(metadata["authorization_servers"], Json::array({m_provider->issuer}));
    QCOMPARE(metadata["scopes_supported"], Json::array({"mcp:read", "mcp:write"}));
    QVERIFY(m_clients->resourceMetadataAt(path)
            && !m_clients->resourceMetadataAt(path + "/mcp/shop"));

    const std::string where = "resource_metadata=\"https://db.example" + path + "/mcp\", ";
    QCOMPARE(admit("").error().challenge, "Bearer " + where + "scope=\"mcp:read mcp:write\"");
    QCOMPARE(admit("x").error().challenge,
             "Bearer error=\"invalid_token\", " + where + "scope=\"mcp:read mcp:write\"");
    const auto reader = admit(token({{"scope", "openid mcp:read"}})).value();
    const Rejection tooNarrow = m_clients->demandScope(*reader, scope::admin).value();
    QCOMPARE(tooNarrow.status, 403);
    QCOMPARE(tooNarrow.challenge,
             "Bearer error=\"insufficient_scope\", " + where + "scope=\"mcp:read mcp:admin\"");
    QVERIFY(!m_clients->demandScope(*reader, scope::read));
    QVERIFY(!m_clients->demandScope(*admit("ci").value(), scope::write));

    m_clients->apply({});
    QVERIFY(!m_clients->resourceMetadataAt(path));
    QCOMPARE(admit("").error().challenge, "Bearer");
}

void OAuthTest::servesOverHttp()
{
    SqliteDatabase database;
    database.run("CREATE TABLE t (id)");
    TestServer server(database.dsn());
    server.settings.oauth = m_settings.oauth;
    server.settings.oauth->connections = {"db"};
    server.settings.approvalWaitSeconds = 0;
    server.apply();
    HttpClient anonymous(server.port);
    anonymous.send("GET", "/.well-known/oauth-protected-resource/mcp", {});
    QCOMPARE(anonymous.receive().json()["resource"], Json(resourceUrl));
    anonymous.send("POST", "/mcp", {}, "{}");
    QVERIFY(anonymous.receive().headers["www-authenticate"].contains("resource_metadata"));

    const Json insert{{"query", "INSERT INTO t VALUES (1)"}};
    server.token = token().c_str();
    QCOMPARE(server.query("SELECT 1").rows(), Json::parse("[[1]]"));
    const HttpResponse tooNarrow = server.startTool("execute_write_query", insert).http().receive();
    QCOMPARE(tooNarrow.status, 403);
    QVERIFY(tooNarrow.headers["www-authenticate"].contains("mcp:read mcp:write"));
    QCOMPARE(server.approver.shownCount(), size_t(0));

    const auto signInAs = [&](const char *subject, int id) {
        server.token =
            token({{"scope", "mcp:read mcp:write"}, {"sub", subject}, {"jti", id}}).c_str();
    };
    signInAs("ann", 1);
    const Json pending{
        {"approval_id", server.call("execute_write_query", insert).json["approval_id"]}};
    server.approver.next().approve();
    signInAs("ann", 2);
    QTRY_COMPARE_WITH_TIMEOUT(server.call("get_write_status", pending).status(), "committed",
                              60'000);
    signInAs("bob", 3);
    QVERIFY(server.call("get_write_status", pending).status() != "committed");
}

COUNTERSIGN_TEST(OAuthTest)

} // namespace countersign::testing

#include "oauth_test.moc"
