#include "mcp/undo/undo_recorder.h"

#include "mcp/preview/hazards.h"
#include "mcp/preview/observation.h"
#include "mcp/undo/reversal.h"
#include "mcp/undo/undo_order.h"
#include "mcp/undo/undo_store.h"

namespace countersign {

UndoRecorder::UndoRecorder(Transaction &transaction, UndoStore &store)
    : m_transaction(transaction),
      m_store(store),
      m_bench(transaction.target().dialect, Workbench::Mode::Transaction)
{
}

void UndoRecorder::add(Forecast &forecast)
{
    Changes step = std::move(forecast.rows.kept);
    std::erase_if(step, [](const Change &change) { return change.before == change.after; });
    const auto isWhole = [](const Change &change) {
        return change.isDelete()
               || (idOf(change.table, change.after)
                   && std::ranges::all_of(change.after, &Datum::isKnown));
    };
    m_rows += step.size();
    for (const Change &change : step)
        m_bytes += change.bytes();
    if (!forecast.whyNoUndo.empty())
        giveUp(forecast.whyNoUndo);
    else if (m_rows > maxKeptRows || m_bytes > 2 * maxKeptBytes)
        giveUp(whyTooManyForUndo());
    else if (!std::ranges::all_of(step, isWhole))
        giveUp("Some of the rows that it wrote cannot be found again.");
    else if (!undoRounds(step))
        giveUp(whyNoUndoOrder);
    else if (m_whyNoUndo.empty() && !step.empty())
        m_steps.push_back(std::move(step));
}

void UndoRecorder::giveUp(std::string_view why)
{
    if (m_whyNoUndo.empty())
        m_whyNoUndo = why;
    m_steps.clear();
}

Result<long long> UndoRecorder::record(const sql::Admitted &statement, RowSink &sink,
                                       Session &session, const Limits &limits)
{
    if (!m_whyNoUndo.empty())
        return session.write(statement, sink, limits);
    m_bench.use(session, limits, statement.params);
    Result<Forecast> forecast = forecastOf(m_bench, statement, {.distrustsViews = !m_trustsViews});
    RETURN_IF_FAILED(forecast);
    if (!forecast->whyNoUndo.empty()) {
        giveUp(forecast->isAvailable() ? forecast->whyNoUndo : forecast->whyUnavailable);
        return session.write(statement, sink, m_bench.limits());
    }
    const Result<Observation> observation =
        runAndObserve(m_bench, statement, *forecast, sink, false);
    RETURN_IF_FAILED(observation);
    if (observation->hasOtherRows)
        giveUp("It changed other rows than those that were found for it beforehand.");
    else
        add(*forecast);
    return observation->affected;
}

Result<> UndoRecorder::rehearseUndo()
{
    if (m_steps.empty())
        return {};
    return m_transaction.lend([this](Session &session, Limits limits) -> Result<> {
        limits.start = Limits::Clock::now();
        m_bench.use(session, limits);
        const Reversal reversal(m_steps);
        if (reversal.isSlow())
            return {};
        Result<> undone;
        const Result<> goesOn = session.rehearse([&] { undone = reversal.run(m_bench); }, limits);
        if (!goesOn)
            return undone ? goesOn : undone;
        if (!undone && !isObstacle(undone.error()) && undone.error().code != Error::Code::Conflict)
            return undone;
        if (!undone)
            giveUp("The database would not take the old rows back. " + undone.error().message);
        return {};
    });
}

Result<> UndoRecorder::commit()
{
    if (m_steps.empty())
        return m_transaction.commit("No undo. "
                                    + (m_whyNoUndo.empty() ? "No row changed." : m_whyNoUndo));
    const WriteTarget &target = m_transaction.target();
    const UndoOrigin origin{target.connection, target.location,
                            m_transaction.caller().user.value_or("")};
    RETURN_IF_FAILED(m_transaction.lend([&](Session &, const Limits &) {
        return m_store.save(m_transaction.approvalId(), encodeUndoRecord(origin, m_steps));
    }));
    m_steps.clear();
    Result<> outcome = m_transaction.commit();
    // After a commit in doubt, the undo finds out by looking at the rows.
    if (!outcome && outcome.error().code != Error::Code::CommitUnknown)
        m_store.remove(m_transaction.approvalId());
    return outcome;
}

} // namespace countersign
