#include "tests/support/faulty_proxy.h"

#include <QEventLoop>
#include <QTcpServer>
#include <QTcpSocket>
#include <QThread>

namespace countersign::testing {
namespace {

void relay(QTcpSocket *client, int targetPort, const QByteArray &fatalRequest,
           std::atomic<int> &roundTrips)
{
    struct State {
        bool wasAnswered = true;
        bool isDoomed = false;
    };
    const auto state = std::make_shared<State>();
    auto *target = new QTcpSocket(client);
    target->connectToHost(QHostAddress::LocalHost, targetPort);
    QObject::connect(client, &QTcpSocket::readyRead, client, [=, &roundTrips] {
        const QByteArray request = client->readAll();
        roundTrips += std::exchange(state->wasAnswered, false) ? 1 : 0;
        state->isDoomed |= !fatalRequest.isEmpty() && request.contains(fatalRequest);
        target->write(request);
    });
    QObject::connect(target, &QTcpSocket::readyRead, client, [=] {
        state->wasAnswered = true;
        if (state->isDoomed)
            client->abort();
        else
            client->write(target->readAll());
    });
    QObject::connect(client, &QTcpSocket::disconnected, target, &QTcpSocket::disconnectFromHost);
    QObject::connect(target, &QTcpSocket::disconnected, client, &QTcpSocket::disconnectFromHost);
}

} // namespace

FaultyProxy::FaultyProxy(int targetPort, const QByteArray &fatalRequest)
    : m_thread(QThread::create([this, targetPort, fatalRequest] {
          QTcpServer listener;
          if (!listener.listen(QHostAddress::LocalHost))
              qFatal("The proxy cannot listen: %s", qPrintable(listener.errorString()));
          QObject::connect(&listener, &QTcpServer::newConnection, [&] {
              relay(listener.nextPendingConnection(), targetPort, fatalRequest, m_roundTrips);
          });
          QEventLoop loop;
          m_port = listener.serverPort();
          m_port.notify_one();
          loop.exec();
      }))
{
    m_thread->start();
    m_port.wait(0);
}

FaultyProxy::~FaultyProxy()
{
    m_thread->quit();
    m_thread->wait();
}

} // namespace countersign::testing
