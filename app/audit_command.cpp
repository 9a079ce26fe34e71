#include "app/command_line.h"
#include "app/commands.h"
#include "mcp/audit/audit_store.h"

#include <QFile>

namespace countersign {
namespace {

template <typename Action>
int withStore(const Home &home, Action action)
{
    if (!QFile::exists(home.auditFile()))
        return reportFailure({Error::Code::NotFound, fmt::format("There is no audit log in {}.",
                                                                 home.path().toStdString())});
    const Result<> outcome =
        AuditStore::open(home.auditFile(), AuditStore::Access::Read).and_then(action);
    return outcome ? 0 : reportFailure(outcome.error());
}

} // namespace

int runAuditVerify(const Home &home)
{
    return withStore(home, [](const auto &store) {
        return store->verify().map(
            [](long long count) { fmt::print("The chain of {} entries is sound.\n", count); });
    });
}

int runAuditExport(const Home &home)
{
    return withStore(home, [](const auto &store) {
        return store->exportLines([](std::string_view line) { fmt::print("{}\n", line); });
    });
}

} // namespace countersign
