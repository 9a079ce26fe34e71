#include "mcp/settings/dsn_source.h"

#include <QByteArray>

namespace countersign {

Result<std::string> dsnTextOutsideKeychain(const ConnectionSettings &connection)
{
    if (connection.dsnEnv.empty())
        return connection.dsn;
    const QByteArray text = qgetenv(connection.dsnEnv.c_str());
    if (text.isEmpty()) {
        return fail(Error::Code::Unavailable,
                    "The variable {}, which should hold this connection's DSN, is not set where "
                    "Countersign runs.",
                    connection.dsnEnv);
    }
    return text.toStdString();
}

Result<Dsn> dsnOutsideKeychain(const ConnectionSettings &connection)
{
    return dsnTextOutsideKeychain(connection).and_then(parseDsn);
}

} // namespace countersign
