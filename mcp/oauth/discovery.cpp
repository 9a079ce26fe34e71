#include "mcp/oauth/discovery.h"

#include "mcp/base/json.h"
#include "mcp/base/text.h"
#include "mcp/settings/secure_url.h"

#include <QDeadlineTimer>
#include <QEventLoop>
#include <QNetworkAccessManager>
#include <QNetworkReply>
#include <QTimer>
#include <nlohmann/json.hpp>

namespace countersign {
namespace {

constexpr qint64 maxDocumentBytes = 1 << 20;

tl::unexpected<Error> unusable(std::string_view url, std::string_view why,
                               Error::Code code = Error::Code::Unavailable)
{
    return fail(code, "The OAuth provider's {} cannot be used: {}.", url, why);
}

class ProviderReader {
public:
    ProviderReader(std::chrono::milliseconds patience, std::stop_token stop)
        : m_deadline(patience), m_stop(std::move(stop))
    {
        // One could lead from HTTPS to anywhere.
        m_network.setRedirectPolicy(QNetworkRequest::ManualRedirectPolicy);
    }

    // NotFound if the provider answered, and not with the document.
    Result<std::string> get(const std::string &url)
    {
        QEventLoop loop;
        const std::unique_ptr<QNetworkReply> reply(
            m_network.get(QNetworkRequest(QUrl(QString::fromStdString(url)))));
        reply->setReadBufferSize(2 * maxDocumentBytes);
        const auto isTooLarge = [&reply] { return reply->bytesAvailable() > maxDocumentBytes; };
        QObject::connect(reply.get(), &QNetworkReply::finished, &loop, &QEventLoop::quit);
        QObject::connect(reply.get(), &QNetworkReply::readyRead, &loop, [&] {
            if (isTooLarge())
                loop.quit();
        });
        QTimer::singleShot(int(m_deadline.remainingTime()), &loop, &QEventLoop::quit);
        const std::stop_callback onStop(m_stop, [&loop] {
            QMetaObject::invokeMethod(&loop, &QEventLoop::quit, Qt::QueuedConnection);
        });
        loop.exec();

        const int status = reply->attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
        if (isTooLarge())
            return unusable(url, "it is larger than 1 MiB");
        if (!reply->isFinished())
            return unusable(url, "it did not answer in time");
        if (status != 0 && status != 200)
            return unusable(url, fmt::format("it answered with the status {}", status),
                            Error::Code::NotFound);
        if (reply->error() != QNetworkReply::NoError)
            return unusable(url, reply->errorString().toStdString());
        return reply->readAll().toStdString();
    }

private:
    QNetworkAccessManager m_network;
    QDeadlineTimer m_deadline;
    std::stop_token m_stop;
};

// Where OpenID Connect puts it, else where RFC 8414 does.
Result<std::string> readProviderMetadata(ProviderReader &reader, std::string_view issuer)
{
    if (issuer.ends_with('/'))
        issuer.remove_suffix(1);
    Result<std::string> text =
        reader.get(fmt::format("{}/.well-known/openid-configuration", issuer));
    if (text || text.error().code != Error::Code::NotFound)
        return text;
    const std::string_view origin = originOf(issuer);
    Result<std::string> other = reader.get(fmt::format(
        "{}/.well-known/oauth-authorization-server{}", origin, issuer.substr(origin.size())));
    return other ? other : text;
}

} // namespace

Result<SigningKeys> fetchSigningKeys(const std::string &issuer, std::chrono::milliseconds patience,
                                     const std::stop_token &stop)
{
    ProviderReader reader(patience, stop);
    const Result<std::string> text = readProviderMetadata(reader, issuer);
    RETURN_IF_FAILED(text);
    const Json metadata = parseJson(*text).value_or(Json());
    if (const std::string_view named = stringMember(metadata, "issuer"); named != issuer)
        return unusable("metadata",
                        fmt::format("its issuer is {}, and the settings say {}",
                                    jsonString(abbreviated(named)), jsonString(issuer)));
    const std::string keysUrl(stringMember(metadata, "jwks_uri"));
    const auto isHttps = [](std::string_view url) { return startsWithIgnoringCase(url, "https:"); };
    if (!isSecureUrl(keysUrl) || (isHttps(issuer) && !isHttps(keysUrl)))
        return unusable("metadata", "its jwks_uri is not an https:// URL");
    const Result<std::string> jwks = reader.get(keysUrl);
    RETURN_IF_FAILED(jwks);
    Result<SigningKeys> keys = SigningKeys::parse(*jwks);
    return keys ? keys : unusable(keysUrl, keys.error().message);
}

} // namespace countersign
