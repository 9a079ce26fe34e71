#pragma once

#include "mcp/audit/audit_store.h"

// A write leaves several entries under its approval id. Here they are read as one.
namespace countersign {

struct LoggedWrite {
    AuditEntry request; // Its first entry, cut at listedBytes.
    AuditEntry latest;  // The entry that says how it stands.

    // "waiting", "approved" until the commit has ended, and then how it ended.
    [[nodiscard]] std::string_view state() const;
    [[nodiscard]] bool isOpen() const;
};

// Whether the entries of this approval id are those of one write.
[[nodiscard]] bool namesOneWrite(std::string_view approvalId);

[[nodiscard]] std::string ownerOf(const Caller &caller);
[[nodiscard]] std::string fingerprintOf(std::string_view connection, std::string_view location,
                                        std::span<const sql::Statement> statements);
[[nodiscard]] std::string fingerprintOfUndo(std::string_view undoneId);

[[nodiscard]] Result<LoggedWrite> findWrite(const AuditStore &store, const std::string &id);
[[nodiscard]] Result<LoggedWrite> findOwnWrite(const AuditStore &store, const std::string &id,
                                               const Caller &caller);
// The latest write of that fingerprint that has, or may have, committed since then.
[[nodiscard]] Result<std::optional<LoggedWrite>>
findWritten(const AuditStore &store, const std::string &fingerprint,
            AuditEntry::Clock::time_point since = {}, const std::string &exceptId = {});

[[nodiscard]] Result<bool> wasUndone(const AuditStore &store, std::string_view id);
// The write that this one is the undo of; else nothing.
[[nodiscard]] Result<std::string> idUndoneBy(const AuditStore &store, const std::string &id);

// Gives an ending to each write that has none. For when no server is running.
[[nodiscard]] Result<> settleOpenWrites(AuditStore &store);

} // namespace countersign
