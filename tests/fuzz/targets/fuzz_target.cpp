#include "tests/fuzz/targets/fuzz_target.h"

#include "tests/support/testing.h"

namespace countersign::testing {

std::unique_ptr<FuzzTarget> makeFuzzTarget(std::string_view name)
{
    if (name == "sql")
        return makeSqlTarget();
    if (name == "dsn")
        return makeDsnTarget();
    if (name == "messages")
        return makeMessagesTarget();
    qFatal("The fuzz targets are sql, dsn and messages.");
}

void expect(bool holds, std::string_view property, std::string_view evidence)
{
    if (!holds)
        throw std::logic_error(fmt::format("Broken: {}. {}", property, evidence));
}

std::vector<std::string> entriesOf(const char *file, const char *separator)
{
    std::vector<std::string> entries;
    for (const QString &entry :
         QString(readFile(testFile(file))).split(separator, Qt::SkipEmptyParts))
        entries.push_back(entry.toStdString());
    return entries;
}

} // namespace countersign::testing
