#include "ui/shell/notification.h"

#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusPendingCallWatcher>

namespace countersign::ui {

void notifyDesktop(const QString &title, const QString &text, QObject *owner,
                   const std::function<void()> &onNoService)
{
    constexpr uint replacesNone = 0;
    constexpr int usualTime = -1;
    QDBusMessage notify = QDBusMessage::createMethodCall("org.freedesktop.Notifications",
                                                         "/org/freedesktop/Notifications",
                                                         "org.freedesktop.Notifications", "Notify");
    notify << "Countersign" << replacesNone << "dialog-question" << title << text.toHtmlEscaped()
           << QStringList() << QVariantMap() << usualTime;
    auto *answer =
        new QDBusPendingCallWatcher(QDBusConnection::sessionBus().asyncCall(notify), owner);
    const auto finish = [answer, onNoService] {
        if (answer->isError())
            onNoService();
        answer->deleteLater();
    };
    // With no bus at all, the call has failed already and no signal comes.
    if (answer->isFinished())
        finish();
    else
        QObject::connect(answer, &QDBusPendingCallWatcher::finished, owner, finish);
}

} // namespace countersign::ui
