#include "mcp/oauth/signing_keys.h"

#include "mcp/base/text.h"
#include "mcp/oauth/access_token.h"

#include <QScopeGuard>
#include <jwt/algorithm.hpp>
#include <nlohmann/json.hpp>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/param_build.h>
#include <openssl/rsa.h>

namespace countersign {
namespace {

constexpr int minRsaBits = 2048;
constexpr size_t maxSigningKeys = 100;

template <typename T>
std::unique_ptr<T, void (*)(T *)> owned(T *object, void (*release)(T *))
{
    return {object, release};
}

const unsigned char *bytesOf(std::string_view text)
{
    return reinterpret_cast<const unsigned char *>(text.data());
}

template <typename Algorithm>
bool verifyWithLibrary(const std::string &pem, const AccessToken &token)
{
    return jwt::PEMSign<Algorithm>::verify(pem, token.signedPart, token.signature).first;
}

// cpp-jwt has no RSASSA-PSS.
template <const EVP_MD *(*digest)()>
bool verifyPss(const std::string &pem, const AccessToken &token)
{
    const auto buffer = owned(BIO_new_mem_buf(pem.data(), int(pem.size())), BIO_free_all);
    const auto key =
        owned(PEM_read_bio_PUBKEY(buffer.get(), nullptr, nullptr, nullptr), EVP_PKEY_free);
    const auto context = owned(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    const std::string signature = fromBase64Url(token.signature);
    EVP_PKEY_CTX *options = nullptr;
    return EVP_DigestVerifyInit(context.get(), &options, digest(), nullptr, key.get()) == 1
           && EVP_PKEY_CTX_set_rsa_padding(options, RSA_PKCS1_PSS_PADDING) > 0
           && EVP_PKEY_CTX_set_rsa_pss_saltlen(options, RSA_PSS_SALTLEN_DIGEST) > 0
           && EVP_DigestVerify(context.get(), bytesOf(signature), signature.size(),
                               bytesOf(token.signedPart), token.signedPart.size())
                  == 1;
}

struct SignatureAlgorithm {
    std::string_view name;
    std::string_view keyKind;
    bool (*verify)(const std::string &pem, const AccessToken &);
};

constexpr SignatureAlgorithm signatureAlgorithms[] = {
    {"RS256", "RSA", verifyWithLibrary<jwt::algo::RS256>},
    {"RS384", "RSA", verifyWithLibrary<jwt::algo::RS384>},
    {"RS512", "RSA", verifyWithLibrary<jwt::algo::RS512>},
    {"PS256", "RSA", verifyPss<EVP_sha256>},
    {"PS384", "RSA", verifyPss<EVP_sha384>},
    {"PS512", "RSA", verifyPss<EVP_sha512>},
    {"ES256", "P-256", verifyWithLibrary<jwt::algo::ES256>},
    {"ES384", "P-384", verifyWithLibrary<jwt::algo::ES384>},
    {"ES512", "P-521", verifyWithLibrary<jwt::algo::ES512>}};

// Empty if OpenSSL does not take it for a key.
std::string pemFrom(const char *type, OSSL_PARAM_BLD *parts)
{
    const auto parameters = owned(OSSL_PARAM_BLD_to_param(parts), OSSL_PARAM_free);
    const auto context =
        owned(EVP_PKEY_CTX_new_from_name(nullptr, type, nullptr), EVP_PKEY_CTX_free);
    EVP_PKEY *made = nullptr;
    if (EVP_PKEY_fromdata_init(context.get()) != 1
        || EVP_PKEY_fromdata(context.get(), &made, EVP_PKEY_PUBLIC_KEY, parameters.get()) != 1)
        return {};
    const auto key = owned(made, EVP_PKEY_free);
    const auto buffer = owned(BIO_new(BIO_s_mem()), BIO_free_all);
    if (PEM_write_bio_PUBKEY(buffer.get(), key.get()) != 1)
        return {};
    char *text = nullptr;
    const auto size = size_t(BIO_get_mem_data(buffer.get(), &text));
    return {text, size};
}

std::string rsaPem(const Json &jwk)
{
    const auto number = [&jwk](const char *key) {
        const std::string bytes = fromBase64Url(stringMember(jwk, key));
        return owned(BN_bin2bn(bytesOf(bytes), int(bytes.size()), nullptr), BN_free);
    };
    const auto modulus = number("n");
    const auto exponent = number("e");
    if (BN_num_bits(modulus.get()) < minRsaBits || BN_num_bits(exponent.get()) < 2)
        return {};
    const auto parts = owned(OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free);
    OSSL_PARAM_BLD_push_BN(parts.get(), OSSL_PKEY_PARAM_RSA_N, modulus.get());
    OSSL_PARAM_BLD_push_BN(parts.get(), OSSL_PKEY_PARAM_RSA_E, exponent.get());
    return pemFrom("RSA", parts.get());
}

std::string curvePem(const Json &jwk, const std::string &curve)
{
    const std::string point = char(POINT_CONVERSION_UNCOMPRESSED)
                              + fromBase64Url(stringMember(jwk, "x"))
                              + fromBase64Url(stringMember(jwk, "y"));
    const auto parts = owned(OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free);
    OSSL_PARAM_BLD_push_utf8_string(parts.get(), OSSL_PKEY_PARAM_GROUP_NAME, curve.c_str(), 0);
    OSSL_PARAM_BLD_push_octet_string(parts.get(), OSSL_PKEY_PARAM_PUB_KEY, point.data(),
                                     point.size());
    return pemFrom("EC", parts.get());
}

bool isForVerifying(const Json &jwk)
{
    return (!jwk.contains("use") || stringMember(jwk, "use") == "sig")
           && (!jwk.contains("key_ops") || contains(member(jwk, "key_ops"), Json("verify")));
}

// What OpenSSL has queued on this thread would confuse the next database driver that uses TLS on
// it.
[[nodiscard]] auto forgettingOpenSslErrors()
{
    return qScopeGuard([] { ERR_clear_error(); });
}

} // namespace

Result<SigningKeys> SigningKeys::parse(std::string_view jwks)
{
    const auto forget = forgettingOpenSslErrors();
    const Json document = parseJson(jwks).value_or(Json());
    const Json &listed = member(document, "keys");
    if (!listed.is_array() || listed.size() > maxSigningKeys)
        return fail(Error::Code::Unavailable, "it is not a set of at most {} keys", maxSigningKeys);
    SigningKeys keys;
    for (const Json &jwk : listed) {
        const bool isRsa = stringMember(jwk, "kty") == "RSA";
        Key key{.id = std::string(stringMember(jwk, "kid")),
                .kind = std::string(isRsa ? "RSA" : stringMember(jwk, "crv")),
                .algorithm = std::string(stringMember(jwk, "alg"))};
        if (!isForVerifying(jwk)
            || std::ranges::count(signatureAlgorithms, key.kind, &SignatureAlgorithm::keyKind) == 0)
            continue;
        key.pem = isRsa ? rsaPem(jwk) : curvePem(jwk, key.kind);
        if (!key.pem.empty())
            keys.m_keys.push_back(std::move(key));
    }
    return keys;
}

Result<> SigningKeys::checkAlgorithm(std::string_view name)
{
    if (std::ranges::count(signatureAlgorithms, name, &SignatureAlgorithm::name) > 0)
        return {};
    return fail(Error::Code::Refused,
                "The token's algorithm is not RS256, PS256 or ES256, or their 384 or 512 form.");
}

bool SigningKeys::haveSigned(const AccessToken &token) const
{
    const auto forget = forgettingOpenSslErrors();
    const auto *algorithm =
        std::ranges::find(signatureAlgorithms, token.algorithm, &SignatureAlgorithm::name);
    return algorithm != std::end(signatureAlgorithms)
           && std::ranges::any_of(m_keys, [&](const Key &key) {
                  return (token.keyId.empty() || key.id == token.keyId)
                         && key.kind == algorithm->keyKind
                         && (key.algorithm.empty() || key.algorithm == token.algorithm)
                         && algorithm->verify(key.pem, token);
              });
}

} // namespace countersign
