#include "mcp/database/mysql/mysql_tls.h"

#include <QFileInfo>
#include <mysql/plugin_auth.h>
#include <openssl/x509.h>

#include <cstring>

// Connector/C has one strict mode: TLS, with a certificate for the address that it dialled. In any
// other it signs in without TLS if the server offers none. So every enforced mode starts as the
// strict one, and is adjusted once the server has offered TLS. The one hook at that moment is an
// authentication plugin. If it is not called, the connection is stricter than asked, never weaker.
namespace countersign {
namespace {

constexpr const char *pluginName = "countersign_tls";

int startTls(MYSQL_PLUGIN_VIO *channel, MYSQL *handle)
{
    void *tls = nullptr;
    mysql_get_optionv(handle, MARIADB_OPT_USERDATA, const_cast<char *>(pluginName), &tls);
    if (tls && (handle->server_capabilities & CLIENT_SSL) != 0)
        static_cast<const MySqlTls *>(tls)->adjustChecks(handle);
    // This starts TLS. The server answers by naming the account's real plugin.
    return channel->write_packet(channel, nullptr, 0) == 0 ? CR_OK : CR_ERROR;
}

void registerPlugin(MYSQL *handle)
{
    // As in mysql/client_plugin.h, which includes a header that the library does not install.
    struct AuthenticationPlugin {
        st_mysql_client_plugin header;
        int (*authenticate)(MYSQL_PLUGIN_VIO *, MYSQL *);
    };
    static AuthenticationPlugin plugin{{.type = 2, .interface_version = 0x0100, .name = pluginName},
                                       &startTls};
    [[maybe_unused]] static const auto *once = mysql_client_register_plugin(handle, &plugin.header);
}

Result<> setFile(MYSQL *handle, mysql_option option, std::string_view name, const std::string &path)
{
    if (const QFileInfo file(QString::fromStdString(path)); !file.isFile() || !file.isReadable()) {
        return fail(Error::Code::Unavailable, "The DSN's {}, {}, is not a file that can be read.",
                    name, path);
    }
    mysql_optionsv(handle, option, path.c_str());
    return {};
}

} // namespace

Result<> MySqlTls::applyTo(MYSQL *handle, bool usesSocketFile)
{
    const TlsMode mode = m_dsn.effectiveTls();
    const my_bool isOn = mode > TlsMode::Prefer || (mode == TlsMode::Prefer && !usesSocketFile);
    const my_bool isEnforced = mode > TlsMode::Prefer;
    mysql_optionsv(handle, MYSQL_OPT_SSL_ENFORCE, &isOn);
    mysql_optionsv(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &isEnforced);
    if (!isOn)
        return {};

    if (!m_dsn.caFile.empty() && m_dsn.caFile != "system")
        RETURN_IF_FAILED(setFile(handle, MYSQL_OPT_SSL_CA, "sslrootcert", m_dsn.caFile));
    else if (mode == TlsMode::VerifyCa) // Only a named issuer is checked without the host.
        mysql_optionsv(handle, MYSQL_OPT_SSL_CAPATH, X509_get_default_cert_dir());
    for (const auto &[name, value] : m_dsn.options) {
        if (name == "sslcert" || name == "sslkey")
            RETURN_IF_FAILED(setFile(
                handle, name == "sslkey" ? MYSQL_OPT_SSL_KEY : MYSQL_OPT_SSL_CERT, name, value));
        else if (name == "sslpassword")
            mysql_optionsv(handle, MARIADB_OPT_TLS_PASSPHRASE, value.c_str());
    }
    if (isEnforced && (mode != TlsMode::VerifyFull || m_isTunnelled)) {
        registerPlugin(handle);
        mysql_optionsv(handle, MARIADB_OPT_USERDATA, pluginName, this);
        mysql_optionsv(handle, MYSQL_DEFAULT_AUTH, pluginName);
    }
    return {};
}

void MySqlTls::adjustChecks(MYSQL *handle) const
{
    if (m_dsn.effectiveTls() == TlsMode::VerifyFull) {
        const bool isNamed = !m_dsn.host.empty() && !m_dsn.host.starts_with('/');
        free(std::exchange(handle->host, strdup(isNamed ? m_dsn.host.c_str() : "localhost")));
    } else {
        const my_bool off = 0;
        mysql_optionsv(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &off);
    }
}

} // namespace countersign
