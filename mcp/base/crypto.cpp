#include "mcp/base/crypto.h"

#include "mcp/base/text.h"

#include <QRandomGenerator>
#include <openssl/crypto.h>
#include <openssl/evp.h>

#include <array>

namespace countersign {

std::string randomHex(size_t bytes)
{
    std::string random(bytes, '\0');
    for (char &byte : random)
        byte = char(QRandomGenerator::system()->generate());
    return toHex(random);
}

std::string sha256Hex(std::string_view data)
{
    // Looking the algorithm up costs more than hashing a token.
    static const EVP_MD *const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
    std::array<unsigned char, 32> digest{};
    if (!EVP_Digest(data.data(), data.size(), digest.data(), nullptr, algorithm, nullptr))
        qFatal("OpenSSL cannot compute SHA-256.");
    return toHex({reinterpret_cast<const char *>(digest.data()), digest.size()});
}

bool equalsInConstantTime(std::string_view a, std::string_view b)
{
    return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

} // namespace countersign
