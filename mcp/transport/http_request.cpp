#include "mcp/transport/http_request.h"

#include "mcp/base/text.h"
#include "mcp/protocol/json_rpc.h"

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>

namespace countersign {

namespace http = boost::beast::http;
using boost::beast::error_code;
using Text = boost::beast::string_view;

class HttpRequestParser::Parser final : public http::basic_parser<true> {
public:
    Parser()
    {
        header_limit(maxHttpHeaderBytes);
        body_limit(maxMessageBytes);
        request.headers.reserve(16);
    }

    HttpRequest request;
    bool wishesContinue = false;

private:
    void on_request_impl(http::verb, Text method, Text target, int, error_code &) override
    {
        request.method = method;
        request.target = target;
    }

    void on_field_impl(http::field field, Text name, Text value, error_code &) override
    {
        wishesContinue |= field == http::field::expect;
        request.headers.emplace_back(name, value);
    }

    size_t on_body_impl(Text body, error_code &) override
    {
        request.body.append(body.data(), body.size());
        return body.size();
    }

    size_t on_chunk_body_impl(std::uint64_t, Text body, error_code &error) override
    {
        return on_body_impl(body, error);
    }
    void on_response_impl(int, Text, int, error_code &) override {}
    void on_header_impl(error_code &) override {}
    void on_body_init_impl(const boost::optional<std::uint64_t> &, error_code &) override {}
    void on_chunk_header_impl(std::uint64_t, Text, error_code &) override {}
    void on_finish_impl(error_code &) override {}
};

std::optional<std::string> HttpRequest::header(std::string_view name) const
{
    std::optional<std::string> found;
    for (const auto &[key, value] : headers) {
        if (equalsIgnoringCase(key, name))
            found = found ? *found + "," + value : value;
    }
    return found;
}

HttpRequestParser::HttpRequestParser() = default;
HttpRequestParser::~HttpRequestParser() = default;

tl::expected<std::optional<HttpRequest>, HttpRequestParser::Fault>
HttpRequestParser::parse(std::string &input)
{
    if (input.empty())
        return std::nullopt;
    if (!m_parser)
        m_parser = std::make_unique<Parser>();
    error_code error;
    size_t used = 0;
    while (used < input.size() && !error && !m_parser->is_done())
        used += m_parser->put(boost::asio::buffer(input) + used, error);
    input.erase(0, used);

    // Beast puts no bound on an unfinished chunk header or trailer.
    if (error == http::error::header_limit
        || (error == http::error::need_more && input.size() > maxHttpHeaderBytes))
        return tl::unexpected(Fault::HeaderTooLarge);
    if (error == http::error::body_limit)
        return tl::unexpected(Fault::BodyTooLarge);
    if (error && error != http::error::need_more)
        return tl::unexpected(Fault::Malformed);
    if (!m_parser->is_done())
        return std::nullopt;
    const std::unique_ptr<Parser> done = std::move(m_parser);
    done->request.keepsAlive = done->keep_alive();
    return std::move(done->request);
}

bool HttpRequestParser::takeContinueWish()
{
    return m_parser && m_parser->is_header_done() && std::exchange(m_parser->wishesContinue, false);
}

bool HttpRequestParser::isInsideRequest() const
{
    return m_parser != nullptr;
}

std::string_view httpReason(int status)
{
    return http::obsolete_reason(http::int_to_status(status));
}

} // namespace countersign
