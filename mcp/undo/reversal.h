#pragma once

#include "mcp/undo/undo_record.h"

namespace countersign {

// Takes a recorded write back.
class Reversal {
public:
    explicit Reversal(UndoSteps steps);
    // Fails if the tables no longer allow it.
    [[nodiscard]] static Result<Reversal> of(Workbench &bench, std::string_view record);

    // Each row from how the write left it to how it was before.
    [[nodiscard]] const Changes &changes() const { return m_changes; }
    // What stands in the way: each row from how the write left it to how it is now.
    [[nodiscard]] Result<Changes> laterChanges(Workbench &bench) const;
    // In a transaction, which must not commit if this fails. Later changes are a Conflict.
    [[nodiscard]] Result<> run(Workbench &bench) const;
    // Whether it takes so many statements that rows would stay locked for long.
    [[nodiscard]] bool isSlow() const;

private:
    Result<> addNewReferrers(Workbench &bench, Changes &found) const;

    UndoSteps m_steps;
    Changes m_changes;
};

// Generated columns follow the others, and some are computed anew on each read.
[[nodiscard]] bool isSameRow(const TableFacts &table, const Data &one, const Data &other);

} // namespace countersign
