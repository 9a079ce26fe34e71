#pragma once

#include "mcp/gate/transaction.h"
#include "mcp/preview/forecast.h"
#include "mcp/undo/undo_record.h"

namespace countersign {

class UndoStore;

// Gathers what one transaction changes: all of it, or nothing and the reason why.
class UndoRecorder {
public:
    UndoRecorder(Transaction &transaction, UndoStore &store);

    [[nodiscard]] Workbench &bench() { return m_bench; }
    [[nodiscard]] const std::string &whyNoUndo() const { return m_whyNoUndo; }

    // Takes the rows of a statement that has run as foreseen.
    void add(Forecast &forecast);
    void giveUp(std::string_view why);
    // A Transaction::Witness for statements whose rows nobody was shown.
    [[nodiscard]] Result<long long> record(const sql::Admitted &statement, RowSink &sink,
                                           Session &session, const Limits &limits);

    // Saves the record first, so that no commit is without it.
    [[nodiscard]] Result<> commit();

private:
    Transaction &m_transaction;
    UndoStore &m_store;
    Workbench m_bench;
    UndoSteps m_steps;
    size_t m_rows = 0;
    size_t m_bytes = 0;
    std::string m_whyNoUndo;
};

} // namespace countersign
