#include "tests/support/http_client.h"

#include <QEventLoop>
#include <QSslConfiguration>
#include <QTimer>

namespace countersign::testing {

Json HttpResponse::json() const
{
    const std::vector<Json> streamed = events();
    return streamed.empty() ? Json::parse(body.toStdString(), nullptr, false) : streamed.back();
}

std::vector<Json> HttpResponse::events() const
{
    std::vector<Json> messages;
    for (const QByteArray &line : body.split('\n')) {
        if (line.startsWith("data: "))
            messages.push_back(Json::parse(line.mid(6).toStdString()));
    }
    return messages;
}

HttpClient::HttpClient(int port, const QString &caFile)
{
    m_socket.connectToHost(QHostAddress::LocalHost, port);
    if (!m_socket.waitForConnected())
        qFatal("Nothing listens on port %d", port);
    if (caFile.isEmpty())
        return;
    QSslConfiguration tls = m_socket.sslConfiguration();
    tls.setCaCertificates(QSslCertificate::fromPath(caFile));
    m_socket.setSslConfiguration(tls);
    m_socket.startClientEncryption();
    if (!m_socket.waitForEncrypted())
        qFatal("TLS failed: %s", qPrintable(m_socket.errorString()));
}

void HttpClient::send(const QByteArray &method, const QByteArray &target, const Headers &headers,
                      const QByteArray &body)
{
    Headers all{{"Host", "127.0.0.1"},
                {"Content-Type", "application/json"},
                {"Content-Length", QByteArray::number(body.size())}};
    all.insert(headers);
    QByteArray request = method + " " + target + " HTTP/1.1\r\n";
    for (auto header = all.cbegin(); header != all.cend(); ++header)
        request +=
            header.value().isEmpty() ? QByteArray() : header.key() + ": " + header.value() + "\r\n";
    sendRaw(request + "\r\n" + body);
}

void HttpClient::sendRaw(const QByteArray &bytes)
{
    m_socket.write(bytes);
    while (m_socket.bytesToWrite() > 0 && m_socket.waitForBytesWritten()) {
    }
}

HttpResponse HttpClient::receive()
{
    if (!waitForText("\r\n\r\n"))
        return {};
    const QByteArray head = m_input.left(m_input.indexOf("\r\n\r\n"));
    m_input.remove(0, head.size() + 4);
    HttpResponse response{head.mid(9, 3).toInt()};
    for (const QByteArray &line : head.split('\n').mid(1))
        response.headers.insert(line.left(line.indexOf(':')).toLower(),
                                line.mid(line.indexOf(':') + 1).trimmed());

    qsizetype length = response.headers.value("content-length").toLongLong();
    if (const QByteArray lastChunk = "0\r\n\r\n";
        response.headers.contains("transfer-encoding") && waitForText(lastChunk))
        length = m_input.indexOf(lastChunk) + lastChunk.size();
    while (m_input.size() < length && readMore()) {
    }
    response.body = m_input.left(length);
    m_input.remove(0, length);
    return response;
}

bool HttpClient::waitForText(const QByteArray &text)
{
    while (!m_input.contains(text)) {
        if (!readMore())
            return false;
    }
    return true;
}

Json HttpClient::nextEvent()
{
    if (!waitForText("data: "))
        return {};
    m_input.remove(0, m_input.indexOf("data: ") + 6);
    if (!waitForText("\n"))
        return {};
    const QByteArray line = m_input.left(m_input.indexOf('\n'));
    m_input.remove(0, line.size());
    return Json::parse(line.toStdString());
}

bool HttpClient::readMore()
{
    if (m_socket.bytesAvailable() == 0 && m_socket.state() == QTcpSocket::ConnectedState) {
        QEventLoop loop;
        QObject::connect(&m_socket, &QTcpSocket::readyRead, &loop, &QEventLoop::quit);
        QObject::connect(&m_socket, &QTcpSocket::disconnected, &loop, &QEventLoop::quit);
        QTimer::singleShot(45'000, &loop, &QEventLoop::quit);
        loop.exec();
    }
    const QByteArray more = m_socket.readAll();
    m_input += more;
    return !more.isEmpty();
}

} // namespace countersign::testing
