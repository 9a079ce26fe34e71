#pragma once

#include "tests/support/testing.h"

#include <QSslSocket>

namespace countersign::testing {

using Headers = QMap<QByteArray, QByteArray>;

struct HttpResponse {
    int status = 0;  // 0 if none came.
    Headers headers; // Names in lower case.
    QByteArray body;

    // The body, or the last event of a stream.
    [[nodiscard]] Json json() const;
    [[nodiscard]] std::vector<Json> events() const;
};

// One connection, spoken byte by byte so that tests can misbehave. Events are processed while it
// waits.
class HttpClient {
public:
    // With `caFile` it speaks TLS, and trusts that authority alone.
    explicit HttpClient(int port, const QString &caFile = {});

    // A header with an empty value is left out.
    void send(const QByteArray &method, const QByteArray &target, const Headers &headers,
              const QByteArray &body = {});
    void sendRaw(const QByteArray &bytes);
    [[nodiscard]] HttpResponse receive();
    // Reads a stream until it holds `text`.
    [[nodiscard]] bool waitForText(const QByteArray &text);
    // The next message of a stream, which it takes. Null if none comes.
    [[nodiscard]] Json nextEvent();
    [[nodiscard]] bool isConnected() const
    {
        return m_socket.state() == QSslSocket::ConnectedState;
    }
    void stopReading() { m_socket.setReadBufferSize(1); }
    void disconnect() { m_socket.abort(); }

private:
    bool readMore();

    QSslSocket m_socket;
    QByteArray m_input;
};

} // namespace countersign::testing
