#pragma once

#include "mcp/base/result.h"

#include <vector>

namespace countersign {

struct AccessToken;

// A provider's public keys.
class SigningKeys {
public:
    // From a JSON Web Key Set. Leaves out keys that are weak, of another kind, or not for signing.
    [[nodiscard]] static Result<SigningKeys> parse(std::string_view jwks);
    // Refuses "none", and those that sign with a shared secret.
    [[nodiscard]] static Result<> checkAlgorithm(std::string_view name);

    [[nodiscard]] bool haveSigned(const AccessToken &token) const;
    [[nodiscard]] size_t size() const { return m_keys.size(); }
    bool operator==(const SigningKeys &) const = default;

private:
    struct Key {
        std::string id;
        std::string kind;      // "RSA", or its curve.
        std::string algorithm; // Empty: any for its kind.
        std::string pem;

        bool operator==(const Key &) const = default;
    };

    std::vector<Key> m_keys;
};

} // namespace countersign
