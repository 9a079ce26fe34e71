#include "ui/widgets/phrases.h"

#include "ui/widgets/visible_text.h"

#include <QDateTime>
#include <QDir>

namespace countersign::ui {

QString titleOf(sql::Dialect dialect)
{
    constexpr const char *titles[] = {"SQLite", "PostgreSQL", "MySQL / MariaDB", "ODBC"};
    return titles[int(dialect)];
}

QString titleOf(Environment environment)
{
    const QString name = qt(toString(environment));
    return name.front().toUpper() + name.mid(1);
}

QString countText(long long count, const char *one, const char *many)
{
    return QString("%L1 %2").arg(count).arg(count == 1 ? one : many);
}

QString localTime(Instant instant)
{
    return QDateTime::fromSecsSinceEpoch(instant.time_since_epoch().count())
        .toString("d MMM yyyy, HH:mm");
}

QString shortPath(const QString &path)
{
    const QString home = QDir::homePath();
    return path.startsWith(home + '/') ? '~' + path.mid(home.size()) : path;
}

} // namespace countersign::ui
