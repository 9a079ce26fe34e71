#pragma once

#include <QByteArray>

#include <atomic>
#include <memory>

class QThread;

namespace countersign::testing {

// Relays connections from one loopback port to another, and can lose an answer on the way.
class FaultyProxy {
public:
    // A connection breaks in place of the answer to a request that holds `fatalRequest`.
    explicit FaultyProxy(int targetPort, const QByteArray &fatalRequest = {});
    ~FaultyProxy();

    [[nodiscard]] int port() const { return m_port; }
    // No answer passes until a request holds this literal.
    void holdAnswersUntil(const char *request) { m_awaited = request; }

private:
    std::atomic<int> m_port = 0;
    std::atomic<const char *> m_awaited = nullptr;
    std::unique_ptr<QThread> m_thread;
};

} // namespace countersign::testing
