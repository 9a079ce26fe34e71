#include "mcp/audit/write_history.h"

#include "mcp/audit/audit_search.h"
#include "mcp/audit/audit_sql.h"
#include "mcp/base/crypto.h"
#include "mcp/base/json.h"
#include "mcp/base/text.h"

#include <fmt/format.h>

namespace countersign {
namespace {

// These may come at any time, even after the ending.
constexpr std::string_view changesState = "outcome NOT IN ('joined', 'previewed')";

constexpr std::string_view runningOutcomes[] = {"approved", "allowed", "ok", "committing"};

tl::unexpected<Error> noSuchWrite()
{
    return fail(Error::Code::NotFound, "No write of this client has that approval_id.");
}

Result<AuditEntry> oneStep(const AuditStore &store, const std::string &id, std::string_view clauses,
                           int maxBytes)
{
    Result<AuditEntry> step = noSuchWrite();
    RETURN_IF_FAILED(store.read(
        Chain::Main, fmt::format("approval_id = :1 AND {} {} LIMIT 1", audit_sql::isStep, clauses),
        {QString::fromStdString(id)},
        [&step](StoredEntry &&stored) {
            step = std::move(stored.entry);
            return false;
        },
        maxBytes));
    return step;
}

Result<std::vector<std::string>> selectIds(const AuditStore &store, const std::string &sql,
                                           const QVariantList &arguments)
{
    std::vector<std::string> ids;
    RETURN_IF_FAILED(store.run(sql, arguments, [&ids](const AuditStatement &row) {
        ids.emplace_back(row.bytes(0));
        return true;
    }));
    return ids;
}

Result<AuditEntry> endingOf(const AuditStore &store, const LoggedWrite &write)
{
    const AuditEntry &latest = write.latest;
    const Result<QVariant> rollsBack =
        store.value("SELECT rolls_back FROM writes WHERE approval_id = :1",
                    {QString::fromStdString(latest.approvalId)});
    RETURN_IF_FAILED(rollsBack);
    AuditEntry ending{.client = latest.client,
                      .user = latest.user,
                      .connection = latest.connection,
                      .tool = latest.tool,
                      .statements = "[]",
                      .approvalId = latest.approvalId};
    if (write.state() == "waiting")
        return ending.ended("denied", "Countersign stopped before the write was approved.");
    if (latest.outcome == "committing")
        return ending.ended("unknown", "Countersign stopped during the commit.");
    if (rollsBack->toBool())
        return ending.ended("rolled back", "Countersign stopped before the commit.");
    return ending.ended("unknown", "Countersign stopped before the commit. A table without "
                                   "transactions may have kept changes.");
}

} // namespace

std::string_view LoggedWrite::state() const
{
    if (latest.outcome == "asked")
        return "waiting";
    return contains(runningOutcomes, latest.outcome) ? "approved"
                                                     : std::string_view(latest.outcome);
}

bool LoggedWrite::isOpen() const
{
    return state() == "waiting" || state() == "approved";
}

bool namesOneWrite(std::string_view approvalId)
{
    return !approvalId.empty() && approvalId != "unattended";
}

std::string ownerOf(const Caller &caller)
{
    return sha256Hex(jsonString(caller.name) + jsonString(caller.tokenSha256)
                     + jsonString(caller.user.value_or("")) + jsonString(caller.realm));
}

std::string fingerprintOf(std::string_view connection, std::string_view location,
                          std::span<const sql::Statement> statements)
{
    std::string text = jsonString(connection) + jsonString(location);
    for (const sql::Statement &statement : statements) {
        text += jsonString(trimmed(statement.text));
        text += jsonArray(statement.params, sql::displayLiteral);
    }
    return sha256Hex(text);
}

std::string fingerprintOfUndo(std::string_view undoneId)
{
    return fmt::format("undo {}", undoneId);
}

Result<LoggedWrite> findWrite(const AuditStore &store, const std::string &id)
{
    // A repeat can join a write before its request is logged.
    Result<AuditEntry> request =
        oneStep(store, id, fmt::format("AND {} ORDER BY id", changesState), listedBytes);
    RETURN_IF_FAILED(request);
    Result<AuditEntry> latest =
        oneStep(store, id, fmt::format("AND {} ORDER BY id DESC", changesState), 16 << 10);
    RETURN_IF_FAILED(latest);
    return LoggedWrite{std::move(*request), std::move(*latest)};
}

Result<LoggedWrite> findOwnWrite(const AuditStore &store, const std::string &id,
                                 const Caller &caller)
{
    const Result<QVariant> owner = store.value("SELECT owner FROM writes WHERE approval_id = :1",
                                               {QString::fromStdString(id)});
    RETURN_IF_FAILED(owner);
    if (owner->toString().toStdString() != ownerOf(caller))
        return noSuchWrite();
    return findWrite(store, id);
}

Result<std::optional<LoggedWrite>> findWritten(const AuditStore &store,
                                               const std::string &fingerprint,
                                               AuditEntry::Clock::time_point since,
                                               const std::string &exceptId)
{
    const auto ids = selectIds(
        store,
        fmt::format("SELECT approval_id FROM writes WHERE fingerprint = :1 AND approval_id <> :3 "
                    "AND (SELECT outcome IN "
                    "('committed', 'unknown', {}) AND time_us + duration_us >= :2 FROM entries "
                    "WHERE approval_id = writes.approval_id AND {} AND {} ORDER BY id DESC) "
                    "ORDER BY entry_id DESC LIMIT 1",
                    fmt::format("'{}'", fmt::join(runningOutcomes, "', '")), audit_sql::isStep,
                    changesState),
        {QString::fromStdString(fingerprint), microsecondsOf(since),
         QString::fromStdString(exceptId)});
    RETURN_IF_FAILED(ids);
    if (ids->empty())
        return std::nullopt;
    return findWrite(store, ids->front()).map([](const LoggedWrite &write) {
        return std::optional(write);
    });
}

Result<bool> wasUndone(const AuditStore &store, std::string_view id)
{
    return findWritten(store, fingerprintOfUndo(id)).map([](const auto &undo) {
        return undo && undo->state() == "committed";
    });
}

Result<std::string> idUndoneBy(const AuditStore &store, const std::string &id)
{
    return store
        .value("SELECT substr(fingerprint, length(:2) + 1) FROM writes "
               "WHERE approval_id = :1 AND instr(fingerprint, :2) = 1",
               {QString::fromStdString(id), QString::fromStdString(fingerprintOfUndo({}))})
        .map([](const QVariant &undone) { return undone.toString().toStdString(); });
}

Result<> settleOpenWrites(AuditStore &store)
{
    return store.transact([&store]() -> Result<> {
        const QString settledNote = "settled up to";
        const Result<QVariant> settled = store.note(settledNote);
        RETURN_IF_FAILED(settled);
        // With max(), SQLite takes the bare column from the same row.
        const auto ids = selectIds(
            store,
            fmt::format("SELECT approval_id, max(id) FROM entries NOT INDEXED WHERE id > :1 AND {} "
                        "AND {} GROUP BY 1 HAVING outcome IN ('asked', '{}') ORDER BY 2",
                        audit_sql::isStep, changesState, fmt::join(runningOutcomes, "', '")),
            {settled->toLongLong()});
        RETURN_IF_FAILED(ids);
        std::vector<AuditEntry> endings;
        for (const std::string &id : *ids) {
            Result<AuditEntry> ending = findWrite(store, id).and_then(
                [&store](const LoggedWrite &write) { return endingOf(store, write); });
            RETURN_IF_FAILED(ending);
            endings.push_back(std::move(*ending));
        }
        RETURN_IF_FAILED(store.append(endings));
        return store.value("SELECT max(id) FROM entries").and_then([&](const QVariant &lastId) {
            // Writing it again would make the start wait for the disk.
            return lastId.toLongLong() == settled->toLongLong()
                       ? Result<>()
                       : store.setNote(settledNote, lastId);
        });
    });
}

} // namespace countersign
