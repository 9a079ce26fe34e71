#pragma once

#include <tl/expected.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace countersign {

inline constexpr size_t maxHttpHeaderBytes = 16 << 10;

struct HttpRequest {
    std::string method;
    std::string target;
    std::vector<std::pair<std::string, std::string>> headers;
    std::string body;
    bool keepsAlive = true;

    // A header that was sent twice gives both values, joined by a comma.
    [[nodiscard]] std::optional<std::string> header(std::string_view name) const;
};

// Reads requests from bytes as they arrive.
class HttpRequestParser {
public:
    enum class Fault { Malformed, HeaderTooLarge, BodyTooLarge };

    HttpRequestParser();
    ~HttpRequestParser();

    // Takes what it can from the front of `input`. Gives nothing until a request is complete.
    [[nodiscard]] tl::expected<std::optional<HttpRequest>, Fault> parse(std::string &input);
    // True once for each request that waits for "100 Continue" before it sends its body.
    [[nodiscard]] bool takeContinueWish();
    [[nodiscard]] bool isInsideRequest() const;

private:
    class Parser;
    std::unique_ptr<Parser> m_parser;
};

[[nodiscard]] std::string_view httpReason(int status);

} // namespace countersign
