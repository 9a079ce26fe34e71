#pragma once

#include "mcp/preview/datum.h"

#include <optional>

namespace countersign {

inline constexpr size_t maxSampleRows = 200;
inline constexpr size_t maxShownCellBytes = 2000;

// What a write will do, for the person who decides. Its text may come from a database or an agent.
struct Preview {
    struct Column {
        std::string name;
        bool isKey = false;
    };

    // `before` and `after` follow the section's columns. A value that was cut ends in a note.
    struct Row : RowChange {
        // In a section that is a difference: how this row differs, in a few words.
        std::string remark;
    };

    // One for each statement; for an undo, one for each table.
    struct Section {
        std::string headline;       // "Updates 12 of about 3,500 rows in track"
        std::string whyUnavailable; // If not empty, there are no rows and no count.
        std::vector<Column> columns;
        std::vector<Row> sample;
        long long rowCount = 0; // More than the sample holds, if that was cut.
    };

    enum class Undo {
        Possible,
        Likely, // It depends on rows that are known only at the commit.
        Impossible,
    };

    std::string headline; // For the whole write.
    std::vector<Section> sections;
    std::vector<std::string> warnings;
    Undo undo = Undo::Impossible;
    std::string undoNote; // Why it is not simply possible.

    // Why an earlier approval of this write committed nothing, or why an undo is refused.
    std::optional<Section> difference;
    // It can be looked at, and not approved.
    bool isRefused = false;
    // "Approve whichever rows match"
    bool offersAnyRows = false;
    // "Allow this client on this connection for 15 minutes"
    bool offersAllowance = false;
    // If not empty, approving takes typing this.
    std::string nameToType;
};

} // namespace countersign
