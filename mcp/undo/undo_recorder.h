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
    // For a Transaction::Witness, where the rows need not be any that the person saw.
    [[nodiscard]] Result<long long> record(const sql::Admitted &statement, RowSink &sink,
                                           Session &session, const Limits &limits);
    // The preview has run their functions in a transaction that could not write.
    void trustViews(bool trusts) { m_trustsViews = trusts; }

    // After the last statement: takes the write back within a savepoint, to see that this works. An
    // old row may break a constraint that came later, or that was not checked when it was written.
    [[nodiscard]] Result<> rehearseUndo();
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
    bool m_trustsViews = false;
};

} // namespace countersign
