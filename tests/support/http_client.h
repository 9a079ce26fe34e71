#pragma once

#include "tests/support/testing.h"

#include <QTcpSocket>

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
    explicit HttpClient(int port);

    // A header with an empty value is left out.
    void send(const QByteArray &method, const QByteArray &target, const Headers &headers,
              const QByteArray &body = {});
    void sendRaw(const QByteArray &bytes);
    [[nodiscard]] HttpResponse receive();
    // Reads a stream until it holds `text`.
    [[nodiscard]] bool waitForText(const QByteArray &text);
    void disconnect() { m_socket.abort(); }

private:
    bool readMore();

    QTcpSocket m_socket;
    QByteArray m_input;
};

} // namespace countersign::testing
