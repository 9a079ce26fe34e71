#pragma once

#include "mcp/audit/activity.h"
#include "tests/support/testing.h"

#include <QTemporaryDir>

namespace countersign::testing {

// An audit store in a folder of its own.
struct ScratchLog {
    QTemporaryDir folder;
    QString path = folder.filePath("audit.db");
    std::unique_ptr<AuditStore> store = must(AuditStore::open(path, AuditStore::Access::Append));

    void add(const std::vector<AuditEntry> &entries) const { must(store->append(entries)); }
};

[[nodiscard]] AuditEntry loggedRead(const std::string &query, const std::string &client = "agent");
[[nodiscard]] AuditEntry loggedStep(const std::string &approvalId, const std::string &outcome,
                                    const std::string &query = {});
// "outcome gist" for each line of the Activity page, with a line break after each.
[[nodiscard]] std::string listed(const QString &path, const AuditFilter &filter = {});

} // namespace countersign::testing
