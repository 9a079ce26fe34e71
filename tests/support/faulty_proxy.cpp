#include "tests/support/faulty_proxy.h"

#include <QEventLoop>
#include <QTcpServer>
#include <QTcpSocket>
#include <QThread>

namespace countersign::testing {
namespace {

void relay(QTcpSocket *client, int targetPort, const QByteArray &fatalRequest,
           std::atomic<const char *> &awaited)
{
    const auto isDoomed = std::make_shared<bool>(false);
    auto *target = new QTcpSocket(client);
    target->connectToHost(QHostAddress::LocalHost, targetPort);
    QObject::connect(client, &QTcpSocket::readyRead, client, [=, &awaited] {
        const QByteArray request = client->readAll();
        if (awaited && request.contains(awaited.load()))
            awaited = nullptr;
        *isDoomed |= !fatalRequest.isEmpty() && request.contains(fatalRequest);
        target->write(request);
    });
    QObject::connect(target, &QTcpSocket::readyRead, client, [=, &awaited] {
        if (*isDoomed)
            client->abort();
        else if (!awaited)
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
              relay(listener.nextPendingConnection(), targetPort, fatalRequest, m_awaited);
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
