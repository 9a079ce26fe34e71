#include "tests/support/keyring.h"

#include "tests/support/testing.h"

#include <QDBusArgument>
#include <QDBusConnection>
#include <QDBusConnectionInterface>
#include <QDBusMetaType>

namespace countersign::testing {
namespace {

using Attributes = QMap<QString, QString>;

constexpr const char *serviceName = "org.freedesktop.secrets";
constexpr const char *servicePath = "/org/freedesktop/secrets";
constexpr const char *serviceInterface = "org.freedesktop.Secret.Service";
constexpr const char *loginPath = "/org/freedesktop/secrets/collection/login";
constexpr const char *busVariable = "DBUS_SESSION_BUS_ADDRESS";
constexpr const char *password = "keyring-password";

// It names no folder of services, so the bus starts no program.
constexpr const char *busConfiguration = R"(<busconfig>
  <type>session</type>
  <listen>%1</listen>
  <policy context="default">
    <allow send_destination="*"/> <allow receive_sender="*"/> <allow own="*"/>
  </policy>
</busconfig>)";

QDBusConnection busAt(const QString &address)
{
    return QDBusConnection::connectToBus(address, address);
}

QVariantList call(const QString &address, const QString &path, const QString &interface,
                  const QString &method, const QVariantList &arguments = {})
{
    QDBusMessage message = QDBusMessage::createMethodCall(serviceName, path, interface, method);
    message.setArguments(arguments);
    const QDBusMessage reply = busAt(address).call(message, QDBus::Block, 120'000);
    if (reply.type() != QDBusMessage::ReplyMessage)
        qFatal("The keyring's %s failed: %s", qPrintable(method), qPrintable(reply.errorMessage()));
    return reply.arguments();
}

bool isServed(const QString &address)
{
    return busAt(address).interface()->isServiceRegistered(serviceName);
}

} // namespace

Keyring::Keyring()
{
    qDBusRegisterMetaType<Attributes>();
    const QString configuration = m_folder.filePath("bus.conf");
    const QString log = m_folder.filePath("bus.log");
    writeFile(configuration, QString(busConfiguration).arg(address()).toUtf8());
    writeFile(m_folder.filePath("password"), password);
    m_bus.emplace("dbus-daemon",
                  QStringList{"--nofork", "--print-address", "--config-file", configuration}, log,
                  SIGKILL, RunAs::Ourselves);
    m_bus->waitUntil([&] { return readFile(log).contains("guid="); });
    start();
}

Keyring::~Keyring()
{
    QDBusConnection::disconnectFromBus(address());
}

QString Keyring::address() const
{
    return "unix:path=" + m_folder.filePath("bus");
}

QProcessEnvironment Keyring::environment() const
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert(busVariable, address());
    return environment;
}

void Keyring::useInThisProcess() const
{
    qputenv(busVariable, address().toUtf8());
}

void Keyring::start()
{
    if (m_daemon)
        return;
    // A bare environment, so that it finds neither the user's keyrings nor the user's daemon.
    m_daemon.emplace(
        "env",
        QStringList{"-i", "PATH=" + qEnvironmentVariable("PATH"), "HOME=" + m_folder.path(),
                    "XDG_RUNTIME_DIR=" + m_folder.path(), busVariable + ("=" + address()), "sh",
                    "-c",
                    R"(exec gnome-keyring-daemon --foreground --unlock --components=secrets <"$0")",
                    m_folder.filePath("password")},
        m_folder.filePath("keyring.log"), SIGKILL, RunAs::Ourselves);
    m_daemon->waitUntil([this] { return isServed(address()); });
}

void Keyring::stop()
{
    m_daemon.reset();
    m_bus->waitUntil([this] { return !isServed(address()); });
}

void Keyring::setPaused(bool isPaused)
{
    const QDBusReply<uint> daemon = busAt(address()).interface()->servicePid(serviceName);
    if (!daemon.isValid() || kill(pid_t(daemon.value()), isPaused ? SIGSTOP : SIGCONT) != 0)
        qFatal("The keyring is not running");
}

void Keyring::lock()
{
    call(address(), servicePath, serviceInterface, "Lock",
         {QVariant::fromValue(QList{QDBusObjectPath(loginPath)})});
}

void Keyring::unlock()
{
    const QVariantList session = call(address(), servicePath, serviceInterface, "OpenSession",
                                      {"plain", QVariant::fromValue(QDBusVariant(QString()))});
    QDBusArgument secret;
    secret.beginStructure();
    secret << session.at(1).value<QDBusObjectPath>() << QByteArray() << QByteArray(password)
           << QString("text/plain");
    secret.endStructure();
    call(address(), servicePath, "org.gnome.keyring.InternalUnsupportedGuiltRiddenInterface",
         "UnlockWithMasterPassword",
         {QVariant::fromValue(QDBusObjectPath(loginPath)), QVariant::fromValue(secret)});
}

int Keyring::promptCount() const
{
    return int(readFile(m_folder.filePath("keyring.log")).count("couldn't create system prompt"));
}

QMap<QString, QString> Keyring::itemsOf(const QString &homePath) const
{
    const QVariantList found = call(address(), servicePath, serviceInterface, "SearchItems",
                                    {QVariant::fromValue(Attributes())});
    QMap<QString, QString> pathsByKey;
    for (const QDBusObjectPath &item : qdbus_cast<QList<QDBusObjectPath>>(found.at(0))) {
        const QVariantList property =
            call(address(), item.path(), "org.freedesktop.DBus.Properties", "Get",
                 {"org.freedesktop.Secret.Item", "Attributes"});
        const auto attributes =
            qdbus_cast<Attributes>(property.at(0).value<QDBusVariant>().variant());
        if (attributes.value("server").endsWith(homePath))
            pathsByKey.insert(attributes.value("user"), item.path());
    }
    return pathsByKey;
}

QStringList Keyring::keysOf(const QString &homePath) const
{
    return itemsOf(homePath).keys();
}

void Keyring::erase(const QString &homePath, const QString &key)
{
    call(address(), itemsOf(homePath).value(key), "org.freedesktop.Secret.Item", "Delete");
}

} // namespace countersign::testing
