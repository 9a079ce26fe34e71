#include "ui/activity/wording.h"

#include "mcp/base/text.h"
#include "ui/widgets/visible_text.h"

#include <QDateTime>
#include <QLocale>

namespace countersign::ui {
namespace {

QDateTime dateTimeOf(std::chrono::system_clock::time_point time)
{
    return QDateTime::fromMSecsSinceEpoch(
        std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch()).count());
}

} // namespace

QString outcomeTitle(std::string_view outcome)
{
    const QString text = outcome == "ok" ? "Done" : revealed(outcome);
    return text.left(1).toUpper() + text.mid(1);
}

Tone outcomeTone(std::string_view outcome)
{
    const auto isAmong = [outcome](std::initializer_list<std::string_view> names) {
        return contains(names, outcome);
    };
    if (outcome == "committed")
        return Tone::Success;
    if (isAmong({"unknown", "failed", "rolled back"}))
        return Tone::Danger;
    if (isAmong({"refused", "denied", "expired", "cancelled"}))
        return Tone::Warning;
    return isAmong({"waiting", "approved", "undone", "granted"}) ? Tone::Accent : Tone::Neutral;
}

QString stepTitle(std::string_view outcome)
{
    if (outcome == "ok")
        return "Ran a statement";
    if (outcome == "joined")
        return "Sent again, and joined";
    return outcome == "committing" ? "Began to commit" : outcomeTitle(outcome);
}

QString timeText(std::chrono::system_clock::time_point time, const QString &format)
{
    return QLocale::c().toString(dateTimeOf(time), format);
}

QString recentTimeText(std::chrono::system_clock::time_point time)
{
    return timeText(time,
                    dateTimeOf(time).date() == QDate::currentDate() ? "HH:mm:ss" : "d MMM HH:mm");
}

QString durationText(long long microseconds)
{
    const auto amount = double(microseconds);
    return microseconds < 1'000'000 ? QString("%L1 ms").arg(amount / 1e3, 0, 'f', 1)
                                    : QString("%L1 s").arg(amount / 1e6, 0, 'f', 1);
}

} // namespace countersign::ui
