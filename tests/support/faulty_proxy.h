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
    // How often a client has spoken again after an answer.
    [[nodiscard]] int roundTrips() const { return m_roundTrips; }

private:
    std::atomic<int> m_port = 0;
    std::atomic<int> m_roundTrips = 0;
    std::unique_ptr<QThread> m_thread;
};

} // namespace countersign::testing
