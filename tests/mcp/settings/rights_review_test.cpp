#include "mcp/base/text.h"
#include "mcp/settings/rights_review.h"
#include "mcp/settings/settings_json.h"
#include "tests/support/testing.h"

using namespace countersign;
using namespace countersign::testing;

// Declared first, since moc loses its way in raw strings.
class RightsReviewTest : public QObject {
    Q_OBJECT

private slots:
    void raised_data();
    void raised();
    void notRaised_data();
    void notRaised();
    void replacedTokenStaysRevoked();
    void recordSurvivesItsTextAndHoldsNoVariable();
    void recordOfTheFirstReleaseStillOpens();
};

namespace {

constexpr const char *confirmedFile = R"({
  "version": 1,
  "connections": [
    {"name": "shop", "query_mode": "read-write", "environment": "staging"},
    {"name": "file", "dsn": "sqlite:///a.db"},
    {"name": "env", "dsn_env": "SHOP_DSN"}],
  "clients": [{"name": "ci", "token_env": "CI_TOKEN", "connections": ["shop"],
               "expires": "2040-01-01"}],
  "oauth": {"issuer": "https://id.example", "resource": "https://db.example/mcp",
            "connections": ["shop", "later"], "role_claim": "role", "allowed_roles": ["sales"]},
  "extensions": [{"module": "orders", "config": {"key": "secret-1"}, "connection": "shop"}]})";

// `changes` maps JSON pointers into that file, or the names of variables, or "code", to new values.
Rights rightsWith(const char *changes)
{
    Json file = must(parseJson(confirmedFile));
    Json outside = {
        {"SHOP_DSN", "mysql://u:secret-2@h/d"}, {"CI_TOKEN", "secret-3"}, {"code", "c0de"}};
    const Json parsed = must(parseJson(changes));
    for (const auto &[key, value] : parsed.items())
        (key.starts_with('/') ? file[Json::json_pointer(key)] : outside[key]) = value;
    for (const auto &[name, value] : outside.items())
        qputenv(name.c_str(), value.get<std::string>().c_str());
    return rightsOf(must(settingsFromJson(toJsonText(file))),
                    [](const std::string &) { return qgetenv("code").toStdString(); });
}

void row(const char *name, const char *changes, const char *sentence, const char *allowed = "{}")
{
    QTest::newRow(name) << QByteArray(changes) << QByteArray(sentence) << QByteArray(allowed);
}

} // namespace

void RightsReviewTest::raised_data()
{
    QTest::addColumn<QByteArray>("changes");
    QTest::addColumn<QByteArray>("sentence");
    QTest::addColumn<QByteArray>("allowed");
    const char *noClient = R"({"/clients": []})";
    const char *noOAuth = R"({"/oauth": null})";
    const char *noExtension = R"({"/extensions": []})";
    const char *noEnv = R"({"/connections": [
        {"name": "shop", "query_mode": "read-write", "environment": "staging"},
        {"name": "file", "dsn": "sqlite:///a.db"}]})";

    row("new client", R"({"/clients/1": {"name": "x", "token_env": "X"}})",
        R"(Client "x" is added, with the token in the variable X, the scope "mcp:read" and )"
        R"(the connections "file", "env".)");
    row("another token in the variable", R"({"CI_TOKEN": "secret-4"})",
        R"(Client "ci" has a new token: the token in the variable CI_TOKEN.)", noClient);
    row("another variable", R"({"/clients/0/token_env": "OTHER", "OTHER": "secret-4"})",
        "new token: the token in the variable OTHER", noClient);
    row("a hash instead",
        R"({"/clients/0/token_env": null, "/clients/0/token_sha256":
            "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"})",
        "hash starts with 0123456789ab.", noClient);
    row("added scope", R"({"/clients/0/scopes": ["mcp:read", "mcp:write"]})",
        R"(Client "ci" gains the scope "mcp:write".)");
    row("added connection", R"({"/clients/0/connections/1": "FILE"})",
        R"(Client "ci" gains the connection "file".)");
    row("list of connections removed", R"({"/clients/0/connections": null})",
        R"(gains the connections "file", "env".)", R"({"/clients/0/connections": []})");
    row("later expiry", R"({"/clients/0/expires": "2040-01-01T00:00:01Z"})",
        R"(Client "ci" expires at 2040-01-01T00:00:01Z instead of at 2040-01-01T00:00:00Z.)");
    row("no expiry", R"({"/clients/0/expires": null})", "expires never instead");
    row("another issuer", R"({"/oauth/issuer": "https://x.example"})",
        "OAuth is changed: whoever has a token from https://x.example", noOAuth);
    row("another audience", R"({"/oauth/audience": "x"})", R"(for "x" may use)", noOAuth);
    row("another claim", R"({"/oauth/role_claim": "nickname"})", R"(claim "nickname")", noOAuth);
    row("no impersonation", R"({"/oauth/impersonation": false})", "own account", noOAuth);
    row("OAuth's role", R"({"/oauth/allowed_roles/1": "dba"})", R"(OAuth gains the role "dba".)");
    row("OAuth's connection", R"({"/oauth/connections/1": "env"})",
        R"(OAuth gains the connection "env".)");
    row("new connection", R"({"/connections/3": {"name": "x", "dsn": "odbc:Driver=/x.so"}})",
        R"(Connection "x" is added: read-only, production, opening "odbc:Driver=/x.so".)");
    row("new keychain connection", R"({"/connections/3": {"name": "x"}})", "the keychain");
    row("another target", R"({"/connections/2": {"name": "env", "dsn": "sqlite:///b.db"}})",
        R"(opens "sqlite:///b.db" instead of the DSN in the variable SHOP_DSN.)", noEnv);
    row("moved into the keychain", R"({"/connections/2/dsn_env": null})",
        "opens the DSN that the keychain holds", noEnv);
    row("another DSN in the variable", R"({"SHOP_DSN": "mysql://u:secret-4@h/d"})",
        R"(Connection "env" finds another DSN in the variable SHOP_DSN.)", noEnv);
    row("raised mode", R"({"/connections/0/query_mode": "admin"})",
        R"(Connection "shop" goes from read-write to admin.)");
    row("lowered environment", R"({"/connections/0/environment": "development"})",
        R"(Connection "shop" counts as development instead of staging.)");
    row("one raised and one lowered",
        R"({"/connections/0/environment": "production", "/connections/0/query_mode": "admin"})",
        "to admin", R"({"/connections/0/environment": "production"})");
    row("enabled extension", R"({"/extensions/1": {"module": "x"}})",
        R"(Extension "x" is enabled for any connection, with the scope "db:read", no )"
        "configuration and code c0de.");
    row("extension's scope", R"({"/extensions/0/scopes": ["db:read", "db:write"]})",
        R"(Extension "orders" gains the scope "db:write".)");
    row("extension's config", R"({"/extensions/0/config/key": "secret-4"})",
        "changed configuration", noExtension);
    row("extension unbound", R"({"/extensions/0/connection": null})",
        R"(works on any connection instead of the connection "shop".)", noExtension);
    row("extension's code", R"({"code": "0ther"})", "changed code (now 0ther)", noExtension);
    row("extension's code gone", R"({"code": ""})", "changed code", noExtension);
}

void RightsReviewTest::raised()
{
    QFETCH(QByteArray, changes);
    QFETCH(QByteArray, sentence);
    QFETCH(QByteArray, allowed);
    const Rights wanted = rightsWith(changes);
    const Review outcome = review(wanted, rightsWith("{}"));
    QCOMPARE(outcome.raised.size(), 1U);
    VERIFY_CONTAINS(outcome.raised.front(), sentence.toStdString());
    QVERIFY(!qt(outcome.raised.front()).contains("secret-"));
    QCOMPARE(settingsToJson(outcome.allowed), settingsToJson(rightsWith(allowed).settings));
    // It waits in the same words however often it is reviewed.
    QCOMPARE(review(wanted, outcome.confirmed).raised, outcome.raised);
}

void RightsReviewTest::notRaised_data()
{
    QTest::addColumn<QByteArray>("changes");
    QTest::addColumn<bool>("isLowered");
    const auto add = [](const char *name, const char *changes, bool isLowered) {
        QTest::newRow(name) << QByteArray(changes) << isLowered;
    };
    add("client removed", R"({"/clients": []})", true);
    add("scope removed", R"({"/clients/0/scopes": []})", true);
    add("connection taken away", R"({"/clients/0/connections": []})", true);
    add("connections removed", R"({"/connections": []})", true);
    add("earlier expiry", R"({"/clients/0/expires": "2039-01-01"})", true);
    add("OAuth off", R"({"/oauth": null})", true);
    add("OAuth's roles", R"({"/oauth/allowed_roles": []})", true);
    add("OAuth's connections", R"({"/oauth/connections": []})", true);
    add("mode", R"({"/connections/0/query_mode": "read-only"})", true);
    add("environment", R"({"/connections/0/environment": "production"})", true);
    add("extension disabled", R"({"/extensions": []})", true);
    add("extension's scope removed", R"({"/extensions/0/scopes": []})", true);
    add("limits and port", R"({"/port": 1, "/connections/0/max_rows": 5000})", false);
    add("letter case", R"({"/connections/0/name": "SHOP", "/clients/0/name": "CI"})", false);
    add("variables not set", R"({"CI_TOKEN": "", "SHOP_DSN": ""})", false);
}

void RightsReviewTest::notRaised()
{
    QFETCH(QByteArray, changes);
    QFETCH(bool, isLowered);
    const Rights original = rightsWith("{}");
    const Rights wanted = rightsWith(changes);
    const Review outcome = review(wanted, original);
    QCOMPARE(joined(outcome.raised), "");
    QCOMPARE(settingsToJson(outcome.allowed), settingsToJson(wanted.settings));
    QCOMPARE(!review(original, outcome.confirmed).raised.empty(), isLowered);
}

void RightsReviewTest::replacedTokenStaysRevoked()
{
    const Rights original = rightsWith("{}");
    const Rights record = review(rightsWith(R"({"CI_TOKEN": "new"})"), original).confirmed;
    QVERIFY(review(original, record).allowed.clients.empty());
}

void RightsReviewTest::recordSurvivesItsTextAndHoldsNoVariable()
{
    const Rights rights = rightsWith("{}");
    const std::string text = rightsToJson(rights);
    QVERIFY(rightsFromJson(text) == rights);
    QVERIFY(!qt(text).contains("secret-2") && !qt(text).contains("secret-3"));
    for (const char *broken : {"", "[]", "{", R"({"settings": 1})"})
        QVERIFY(rightsFromJson(broken) == Rights());
}

void RightsReviewTest::recordOfTheFirstReleaseStillOpens()
{
    const Rights record = rightsFromJson(R"({"settings": {"version": 1,
      "connections": [{"name": "shop", "query_mode": "read-write", "environment": "staging"}],
      "clients": [{"name": "ci", "token_env": "CI_TOKEN", "scopes": ["mcp:read"], "connections": ["shop"]}],
      "extensions": []}, "dsns": {},
      "tokens": {"ci": "2c7d3470d617514ede9f8b07e2912811351e6efe42cdc07b661a790b6659d486"},
      "code": {}})");
    const Review outcome = review(rightsWith(R"({"/extensions": [], "/connections": [
        {"name": "shop", "query_mode": "read-write", "environment": "staging"}]})"),
                                  record);
    QVERIFY(outcome.allowed.connection("shop") && outcome.allowed.client("ci"));
    QVERIFY(!outcome.allowed.oauth);
    QCOMPARE(outcome.raised.size(), 1U);
    VERIFY_CONTAINS(outcome.raised.front(), "OAuth is turned on");
}

COUNTERSIGN_TEST(RightsReviewTest)
#include "rights_review_test.moc"
