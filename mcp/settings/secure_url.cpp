#include "mcp/settings/secure_url.h"

#include <QStringList>
#include <QUrl>

#include <algorithm>

namespace countersign {

bool isSecureUrl(std::string_view url)
{
    const auto isQuotable = [](char c) { return c > ' ' && c < 0x7F && c != '"' && c != '\\'; };
    const QUrl parsed(QString::fromUtf8(QByteArrayView(url)), QUrl::StrictMode);
    const bool isLocal = QStringList{"127.0.0.1", "localhost", "::1"}.contains(parsed.host());
    return std::ranges::all_of(url, isQuotable) && parsed.isValid() && !parsed.host().isEmpty()
           && parsed.userInfo().isEmpty() && !parsed.hasFragment()
           && (parsed.scheme() == "https" || (parsed.scheme() == "http" && isLocal));
}

std::string_view originOf(std::string_view url)
{
    return url.substr(0, url.find('/', url.find("//") + 2));
}

} // namespace countersign
