#include "mcp/secrets/secret_service.h"

#include <QCoreApplication>
#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusMetaType>
#include <QDBusObjectPath>
#include <QDBusPendingReply>
#include <QDBusServiceWatcher>
#include <QLibrary>

namespace countersign {
namespace {

using Attributes = QMap<QString, QString>;
using Items = QList<QDBusObjectPath>;

constexpr const char *serviceName = "org.freedesktop.secrets";
constexpr int patienceMilliseconds = 10'000;

void call(const QString &path, const QString &interface, const QString &method,
          const QVariantList &arguments, QObject *context,
          const std::function<void(const QDBusPendingCall &)> &done)
{
    QDBusMessage message = QDBusMessage::createMethodCall(
        serviceName, "/org/freedesktop/secrets" + path, interface, method);
    message.setArguments(arguments);
    auto *watcher = new QDBusPendingCallWatcher(
        QDBusConnection::sessionBus().asyncCall(message, patienceMilliseconds), context);
    QObject::connect(watcher, &QDBusPendingCallWatcher::finished, context, [watcher, done] {
        watcher->deleteLater();
        done(*watcher);
    });
}

bool meansAbsent(const QDBusError &error)
{
    return error.type() == QDBusError::ServiceUnknown || error.type() == QDBusError::Disconnected
           || error.name().startsWith("org.freedesktop.DBus.Error.Spawn.");
}

void lookAtDefaultCollection(QObject *context, const std::function<void(Sighting)> &done)
{
    call("/aliases/default", "org.freedesktop.DBus.Properties", "Get",
         {"org.freedesktop.Secret.Collection", "Locked"}, context,
         [done](const QDBusPendingReply<QDBusVariant> &reply) {
             // Where there is no such collection yet, the first write offers to create it.
             const bool isLocked = reply.isValid() && reply.value().variant().toBool();
             done({isLocked ? KeychainState::Locked : KeychainState::Available});
         });
}

// libsecret would keep its session with a keyring that has been restarted, and fail from then on.
void reconnectAfterRestarts()
{
    auto *watcher = new QDBusServiceWatcher(serviceName, QDBusConnection::sessionBus(),
                                            QDBusServiceWatcher::WatchForOwnerChange, qApp);
    QObject::connect(watcher, &QDBusServiceWatcher::serviceOwnerChanged, [] {
        if (const auto disconnect = QLibrary::resolve("secret-1", 0, "secret_service_disconnect"))
            disconnect();
    });
}

// QtKeychain chooses its backend during its first job, and this variable would make it talk to
// KWallet's own interface, whose entries the Secret Service cannot find.
void hideKdeDuring(QObject *job)
{
    static constexpr const char *variable = "KDE_SESSION_VERSION";
    const QByteArray version = qgetenv(variable);
    if (version.isEmpty())
        return;
    qputenv(variable, "");
    QObject::connect(job, &QObject::destroyed, [version] { qputenv(variable, version); });
}

} // namespace

void lookForSecret(const QString &service, const QString &key, QObject *context,
                   const std::function<void(Sighting)> &done)
{
    if (!QDBusConnection::sessionBus().isConnected()) {
        done({KeychainState::Absent});
        return;
    }
    qDBusRegisterMetaType<Attributes>();
    // QtKeychain's names for the two.
    Attributes attributes{{"server", service}};
    if (!key.isEmpty())
        attributes.insert("user", key);
    call("", "org.freedesktop.Secret.Service", "SearchItems", {QVariant::fromValue(attributes)},
         context, [context, done](const QDBusPendingReply<Items, Items> &reply) {
             if (reply.isError())
                 done(
                     {meansAbsent(reply.error()) ? KeychainState::Absent : KeychainState::Unknown});
             else if (!reply.argumentAt<0>().isEmpty())
                 done({KeychainState::Available, true});
             else if (!reply.argumentAt<1>().isEmpty())
                 done({KeychainState::Locked, true});
             else
                 lookAtDefaultCollection(context, done);
         });
}

void directToSecretService(QObject *job)
{
    static bool isFirstJob = true;
    if (!std::exchange(isFirstJob, false))
        return;
    hideKdeDuring(job);
    reconnectAfterRestarts();
}

} // namespace countersign
