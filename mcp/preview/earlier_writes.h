#pragma once

#include "mcp/preview/forecast.h"

#include <set>

namespace countersign {

inline constexpr std::string_view dependsOnEarlier =
    "Its rows depend on what an earlier statement changes.";

// What the statements before one in a list will have done. None of them has run when it is
// previewed, so its preview is true only where they make no difference to it.
class EarlierWrites {
public:
    void add(const Forecast &forecast);

    [[nodiscard]] Result<bool> changeWhatIsRead(Workbench &bench, const WriteAnalysis &write) const;
    [[nodiscard]] bool changeRowsOf(const Forecast &forecast) const;
    [[nodiscard]] bool haveDeleted(const RowId &row) const;

private:
    std::map<const TableFacts *, Events> m_tables;
    std::map<RowId, bool> m_rows;            // Whether it is deleted.
    std::set<const TableFacts *> m_unlisted; // Some of their changed rows are not in m_rows.
    bool m_mayChangeAnything = false;
};

} // namespace countersign
