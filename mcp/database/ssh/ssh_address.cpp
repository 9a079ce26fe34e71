#include "mcp/database/ssh/ssh_address.h"

#include "mcp/base/text.h"

#include <QRegularExpression>

namespace countersign {

Result<SshAddress> parseSshAddress(std::string_view text)
{
    const QRegularExpression form(
        R"(^(?:(\w[\w.@-]*)@)?(?:(\w[\w.-]*)|\[([0-9A-Fa-f:.]+)\])(?::(\d+))?\z)");
    const QRegularExpressionMatch match = form.match(QString::fromLatin1(QByteArrayView(text)));
    const std::optional<int> port = toPort(match.captured(4).toStdString());
    if (!match.hasMatch() || (match.hasCaptured(4) && !port)) {
        return fail(Error::Code::Invalid,
                    "An SSH host must be written as [user@]host[:port], or be a Host of your ssh "
                    "config. It takes no password: use a key or the agent.");
    }
    return SshAddress{match.captured(1).toStdString(),
                      (match.captured(2) + match.captured(3)).toStdString(), port.value_or(0)};
}

Result<> checkSshRoute(const SshRoute &route)
{
    RETURN_IF_FAILED(parseSshAddress(route.destination));
    if (route.jumpHosts.empty())
        return {};
    for (const std::string_view jump : split(route.jumpHosts, ','))
        RETURN_IF_FAILED(parseSshAddress(jump));
    return {};
}

std::optional<int> toPort(std::string_view text)
{
    const long long number = toInteger(text).value_or(0);
    return number >= 1 && number <= 65535 ? std::optional(int(number)) : std::nullopt;
}

} // namespace countersign
