#include "ui/style/desktop_scheme.h"

#include <QCoreApplication>
#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusPendingCallWatcher>
#include <QDBusVariant>

namespace countersign::ui {

// Qt 6.4 does not ask the desktop portal itself.
class PortalScheme : public QObject {
    Q_OBJECT

public:
    explicit PortalScheme(std::function<void(bool)> onChoice)
        : QObject(qApp), m_onChoice(std::move(onChoice))
    {
        QDBusMessage read = QDBusMessage::createMethodCall(
            "org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop",
            "org.freedesktop.portal.Settings", "Read");
        read << appearanceGroup << schemeKey;
        QDBusConnection bus = QDBusConnection::sessionBus();
        connect(new QDBusPendingCallWatcher(bus.asyncCall(read), this),
                &QDBusPendingCallWatcher::finished, this,
                [this](const QDBusPendingCallWatcher *answer) {
                    if (!answer->isError())
                        report(answer->reply().arguments().value(0).value<QDBusVariant>());
                });
        bus.connect({}, read.path(), read.interface(), "SettingChanged", this,
                    SLOT(onSettingChanged(QString, QString, QDBusVariant)));
    }

private slots:
    void report(const QDBusVariant &scheme)
    {
        constexpr uint prefersDark = 1;
        const QVariant value = scheme.variant();
        // Read wraps its answer twice.
        if (value.canConvert<QDBusVariant>())
            report(value.value<QDBusVariant>());
        else
            m_onChoice(value.toUInt() == prefersDark);
    }

    void onSettingChanged(const QString &group, const QString &key, const QDBusVariant &value)
    {
        if (group == appearanceGroup && key == schemeKey)
            report(value);
    }

private:
    static constexpr const char *appearanceGroup = "org.freedesktop.appearance";
    static constexpr const char *schemeKey = "color-scheme";

    std::function<void(bool)> m_onChoice;
};

void followDesktopScheme(std::function<void(bool)> onChoice)
{
    // Without an address, D-Bus would start a bus of its own.
    if (qEnvironmentVariableIsSet("DBUS_SESSION_BUS_ADDRESS"))
        new PortalScheme(std::move(onChoice));
}

} // namespace countersign::ui

#include "desktop_scheme_linux.moc"
