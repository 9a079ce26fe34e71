#include "tests/support/sqlite_database.h"

#include <sqlite3.h>

namespace countersign::testing {

SqliteDatabase::SqliteDatabase(const QString &path)
    : m_path(path.isEmpty() ? m_folder.filePath("test.db") : path)
{
    sqlite3_open(qUtf8Printable(m_path), &m_handle);
    sqlite3_busy_timeout(m_handle, 5000);
}

SqliteDatabase::~SqliteDatabase()
{
    sqlite3_close(m_handle);
}

std::string SqliteDatabase::run(const std::string &script)
{
    std::string value;
    const auto keepFirst = [](void *target, int, char **cells, char **) {
        *static_cast<std::string *>(target) = cells[0] ? cells[0] : "";
        return 0;
    };
    if (sqlite3_exec(m_handle, script.c_str(), keepFirst, &value, nullptr) != SQLITE_OK)
        qFatal("%s: %.200s", sqlite3_errmsg(m_handle), script.c_str());
    return value;
}

} // namespace countersign::testing
