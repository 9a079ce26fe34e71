#include "mcp/base/text.h"
#include "mcp/database/dsn.h"
#include "tests/fuzz/targets/fuzz_target.h"

#include <fmt/format.h>

namespace countersign::testing {
namespace {

constexpr std::string_view secretMarker = "Zq7";

// So that any piece of it that a message might quote can be told from the message's own words.
std::string markedPassword(std::string_view text)
{
    std::string password(secretMarker);
    for (const char c : text) {
        password += c;
        if (contains(std::string_view("@/?&; "), c))
            password += secretMarker;
    }
    return password;
}

bool showsMarker(std::string_view text)
{
    return text.find(secretMarker) != std::string_view::npos;
}

void checkRoundTrip(const Dsn &dsn)
{
    const std::string text = formatDsn(dsn);
    const Result<Dsn> again = parseDsn(text);
    expect(again.has_value(), "what is formatted parses", again ? "" : again.error().message);
    expect(*again == dsn, "what is formatted parses back to the same DSN", text);
}

void checkSecretsAreHidden(const Dsn &dsn)
{
    for (const std::string &secret : dsn.secrets()) {
        expect(dsn.withoutSecrets(secret).find_first_not_of('*') == std::string::npos,
               "a secret is hidden whole", secret);
    }
    Dsn other = dsn;
    other.password += secretMarker;
    expect(other.summary() == dsn.summary(), "the summary owes nothing to the password");
}

// As someone would paste it, with nothing escaped.
void checkAsRawPassword(const std::string &password, size_t choice)
{
    constexpr std::string_view forms[] = {
        "postgresql://ann:{}@db/shop",         "mysql://ann:{}@db:3306/shop?ssl=true",
        "postgresql://db/shop?password={}",    "host=db password={} user=ann",
        "host=db sslpassword='{}' dbname=two", "odbc:DSN=shop;PWD={};UID=ann"};
    const Result<Dsn> dsn =
        parseDsn(fmt::format(fmt::runtime(forms[choice % std::size(forms)]), password));
    if (!dsn)
        expect(!showsMarker(dsn.error().message), "no error quotes a password",
               dsn.error().message);
}

void checkAsEncodedPassword(const std::string &password)
{
    if (!isValidUtf8(password) || contains(password, '\0'))
        return;
    const Result<Dsn> dsn = parseDsn("mysql://ann:" + percentEncoded(password) + "@db/shop");
    expect(dsn && dsn->password == password, "an encoded password arrives as it was");
}

class DsnTarget final : public FuzzTarget {
public:
    std::vector<std::string> seeds() const override { return entriesOf("fuzz/seeds/dsn.txt"); }

    bool run(std::string_view input) override
    {
        checkAsRawPassword(markedPassword(input), input.size());
        checkAsEncodedPassword(std::string(input));
        const Result<Dsn> dsn = parseDsn(input);
        if (!dsn)
            return false;
        checkRoundTrip(*dsn);
        checkSecretsAreHidden(*dsn);
        return true;
    }
};

} // namespace

std::unique_ptr<FuzzTarget> makeDsnTarget()
{
    return std::make_unique<DsnTarget>();
}

} // namespace countersign::testing
