#pragma once

#include "tests/support/test_database.h"

#include <QTemporaryDir>

struct sqlite3;

namespace countersign::testing {

class SqliteDatabase final : public TestDatabase {
public:
    // Opens `path`, or makes a new database.
    explicit SqliteDatabase(const QString &path = {});
    ~SqliteDatabase() override;

    [[nodiscard]] const QString &path() const { return m_path; }
    [[nodiscard]] std::string dsn() const override { return "sqlite://" + m_path.toStdString(); }
    std::string run(const std::string &script) override;

private:
    QTemporaryDir m_folder;
    QString m_path;
    sqlite3 *m_handle = nullptr;
};

} // namespace countersign::testing
