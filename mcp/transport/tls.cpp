#include "mcp/transport/tls.h"

#include <QFile>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <mutex>

namespace countersign {
namespace {

// OpenSSL works on memory here, so that the stream below keeps doing the waiting.
class TlsStream final : public ByteStream, public std::enable_shared_from_this<TlsStream> {
public:
    TlsStream(SSL_CTX *context, std::shared_ptr<ByteStream> stream)
        : m_stream(std::move(stream)), m_ssl(SSL_new(context), SSL_free)
    {
        SSL_set_bio(m_ssl.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
        SSL_set_accept_state(m_ssl.get());
    }

    void read(OnData onData) override
    {
        m_stream->read(
            [self = shared_from_this(), onData = std::move(onData)](std::string_view data) {
                const std::string plain = data.empty() ? std::string() : self->decrypt(data);
                if (plain.empty() && !data.empty())
                    self->read(onData);
                else
                    onData(plain);
            });
    }

    void write(std::string bytes) override
    {
        const std::scoped_lock lock(m_mutex);
        size_t written = 0;
        if (!SSL_write_ex(m_ssl.get(), bytes.data(), bytes.size(), &written))
            m_stream->close();
        sendOutput();
    }

    void finishWriting(Task onFinished) override
    {
        const std::scoped_lock lock(m_mutex);
        SSL_shutdown(m_ssl.get());
        sendOutput();
        m_stream->finishWriting(std::move(onFinished));
    }

    void close() override { m_stream->close(); }

private:
    std::string decrypt(std::string_view data)
    {
        const std::scoped_lock lock(m_mutex);
        ERR_clear_error();
        BIO_write(SSL_get_rbio(m_ssl.get()), data.data(), int(data.size()));
        std::string plain;
        std::array<char, 16 << 10> buffer;
        for (size_t size = 0; SSL_read_ex(m_ssl.get(), buffer.data(), buffer.size(), &size);)
            plain.append(buffer.data(), size);
        const bool hasEnded = SSL_get_error(m_ssl.get(), 0) != SSL_ERROR_WANT_READ;
        sendOutput();
        if (hasEnded)
            m_stream->close();
        return plain;
    }

    void sendOutput()
    {
        // The queue belongs to the thread, which may serve a database's TLS next.
        ERR_clear_error();
        BIO *output = SSL_get_wbio(m_ssl.get());
        std::string bytes(BIO_ctrl_pending(output), '\0');
        if (BIO_read(output, bytes.data(), int(bytes.size())) > 0)
            m_stream->write(std::move(bytes));
    }

    const std::shared_ptr<ByteStream> m_stream;
    std::mutex m_mutex;
    const std::unique_ptr<SSL, decltype(&SSL_free)> m_ssl;
};

tl::unexpected<Error> unusableTlsFile(std::string_view what, const QString &path,
                                      std::string_view expected)
{
    ERR_clear_error();
    return fail(Error::Code::Invalid, "The TLS {} {} {}.", what, path.toStdString(),
                QFile(path).open(QFile::ReadOnly) ? expected : "cannot be read");
}

} // namespace

Result<TlsIdentity> TlsIdentity::load(const QString &certificateFile, const QString &keyFile)
{
    TlsIdentity identity;
    identity.m_context.reset(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
    SSL_CTX *context = identity.m_context.get();
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    // OpenSSL would ask for a passphrase on the terminal.
    SSL_CTX_set_default_passwd_cb(context, [](char *, int, int, void *) { return -1; });
    if (SSL_CTX_use_certificate_chain_file(context, QFile::encodeName(certificateFile)) != 1)
        return unusableTlsFile("certificate", certificateFile, "is not a usable one in PEM");
    if (SSL_CTX_use_PrivateKey_file(context, QFile::encodeName(keyFile), SSL_FILETYPE_PEM) != 1
        || SSL_CTX_check_private_key(context) != 1)
        return unusableTlsFile("key", keyFile,
                               "must be that of the certificate, in PEM, with no passphrase");
    return identity;
}

bool TlsIdentity::names(const std::string &host) const
{
    X509 *certificate = SSL_CTX_get0_certificate(m_context.get());
    // To OpenSSL, a leading dot stands for any name below it.
    return X509_check_ip_asc(certificate, host.c_str(), 0) == 1
           || (!host.empty() && host.front() != '.'
               && X509_check_host(certificate, host.data(), host.size(), 0, nullptr) == 1);
}

std::shared_ptr<ByteStream> TlsIdentity::secure(std::shared_ptr<ByteStream> stream) const
{
    return std::make_shared<TlsStream>(m_context.get(), std::move(stream));
}

} // namespace countersign
