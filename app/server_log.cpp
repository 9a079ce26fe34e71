#include "app/server_log.h"

#include "mcp/base/json.h"

#include <QDateTime>

namespace countersign {

void logEvent(LogLevel level, std::string_view event, std::string_view message,
              std::string_view extension)
{
    constexpr std::string_view levels[] = {"info", "warning", "error"};
    const std::string line =
        JsonObjectText()
            .string("time",
                    QDateTime::currentDateTimeUtc().toString(Qt::ISODateWithMs).toStdString())
            .string("level", levels[int(level)])
            .string("event", event)
            .stringIfAny("extension", extension)
            .string("message", message)
            .finish();
    std::fputs((line + "\n").c_str(), stderr);
}

void logQtMessages()
{
    qInstallMessageHandler([](QtMsgType type, const QMessageLogContext &, const QString &message) {
        logEvent(type == QtDebugMsg || type == QtInfoMsg ? LogLevel::Info
                 : type == QtWarningMsg                  ? LogLevel::Warning
                                                         : LogLevel::Error,
                 "internal", message.toStdString());
    });
}

} // namespace countersign
