#include "mcp/approval/row_write_plan.h"

#include "mcp/preview/earlier_writes.h"
#include "mcp/preview/expectation.h"
#include "mcp/preview/hazards.h"
#include "mcp/preview/preview_builder.h"
#include "mcp/sql/admit.h"
#include "mcp/undo/undo_order.h"
#include "mcp/undo/undo_recorder.h"

namespace countersign {
namespace {

constexpr size_t resultBytesInList = 2048;

tl::unexpected<Error> notAsShown()
{
    return fail(Error::Code::Conflict, "The rows are not those that were shown.");
}

class RowWritePlan final : public WritePlan {
public:
    RowWritePlan(DatabaseAccess &database, UndoStore &undo, WriteTarget target,
                 std::vector<sql::Statement> statements)
        : m_database(database),
          m_undo(undo),
          m_target(std::move(target)),
          m_statements(std::move(statements)),
          m_expectations(m_statements.size())
    {
    }

    Preview preview(const CallContext &call) override
    {
        std::optional<PreviewBuilder> builder(m_statements.size());
        std::optional<Preview::Section> difference;
        const Result<> looked =
            m_database.lookAhead(call, m_target, [&](Session &session, const Limits &limits) {
                return foresee(session, limits, builder.emplace(m_statements.size()), difference);
            });
        if (!looked) {
            m_expectations.assign(m_statements.size(), {});
            builder.emplace(m_statements.size())
                .addUnavailable("Finding its rows failed: " + looked.error().message);
        }
        Preview preview = builder->finish();
        m_promisedUndo = preview.undo == Preview::Undo::Possible;
        if (m_whyAskedAgain) {
            preview.difference =
                difference.value_or(Preview::Section{"Nothing was written: " + *m_whyAskedAgain});
            preview.offersAnyRows = true;
        }
        return preview;
    }

    Result<Results> execute(const CallContext &call, const std::string &id,
                            const Decision &approval) override
    {
        m_whyAskedAgain = "another writer got in between";
        m_unmet.reset();
        const auto transaction = m_database.begin(
            call, m_target, id,
            approval.takesAnyRows ? Session::OnRace::TakeLatest : Session::OnRace::Conflict);
        RETURN_IF_FAILED(transaction);
        (*transaction)->shareTimeLimit();
        UndoRecorder recorder(**transaction, m_undo);
        const bool isList = m_statements.size() > 1;
        Results results;
        for (size_t i = 0; i < m_statements.size(); ++i) {
            const auto witness = [&](const sql::Admitted &statement, RowSink &sink,
                                     Session &session, const Limits &limits) {
                const Expectation::Rows rows = m_expectations[i].rows();
                if (rows == Expectation::Rows::Unknown)
                    recorder.giveUp(rowsAreUnknown);
                recorder.trustViews(rows == Expectation::Rows::Shown);
                if (rows != Expectation::Rows::Shown || approval.takesAnyRows)
                    return recorder.record(statement, sink, session, limits);
                recorder.bench().use(session, limits, statement.params);
                return runAsShown(i, statement, sink, recorder);
            };
            auto written =
                (*transaction)
                    ->write(m_statements[i],
                            isList ? std::optional(resultBytesInList) : std::nullopt, witness);
            if (!written && isList)
                written.error().message.insert(0, fmt::format("Statement {}: ", i + 1));
            RETURN_IF_FAILED(written);
            results.push_back(std::move(*written));
        }
        RETURN_IF_FAILED(recorder.rehearseUndo());
        if (m_promisedUndo && !recorder.whyNoUndo().empty()) {
            m_whyNoUndo = recorder.whyNoUndo();
            m_whyAskedAgain = "you were told that it could be undone, and it cannot";
            const Error broken{Error::Code::Conflict, "It turned out to have no undo."};
            (*transaction)->rollBack(broken);
            return fail(broken);
        }
        RETURN_IF_FAILED(recorder.commit());
        return results;
    }

private:
    Result<> foresee(Session &session, const Limits &limits, PreviewBuilder &builder,
                     std::optional<Preview::Section> &difference)
    {
        Workbench bench(m_target.dialect, Workbench::Mode::Preview);
        EarlierWrites earlier;
        builder.ruleOutUndo(m_whyNoUndo);
        for (size_t i = 0; i < m_statements.size(); ++i) {
            const Result<sql::Admitted> statement =
                sql::admit(m_target.dialect, m_statements[i], sql::Effect::Write);
            RETURN_IF_FAILED(statement);
            Expectation &expectation = m_expectations[i];
            bench.use(session, limits, statement->params);
            Result<Forecast> forecast =
                forecastOf(bench, *statement, {&earlier, expectation.whyUnavailable()});
            RETURN_IF_FAILED(forecast);
            // It differed once the others had run, and does not without them.
            if (m_unmet == i && i > 0 && expectation.isMetBy(*forecast)) {
                expectation.distrust(dependsOnEarlier);
                forecast = forecastOf(bench, *statement, {&earlier, expectation.whyUnavailable()});
                RETURN_IF_FAILED(forecast);
            }
            auto changed = expectation.show(
                *forecast, std::max(maxKeptRows / m_statements.size(), maxSampleRows));
            if (changed && !difference) {
                if (m_statements.size() > 1)
                    changed->headline += fmt::format(" (statement {})", i + 1);
                difference = std::move(changed);
            }
            if (forecast->whyNoUndo.empty() && !undoRounds(forecast->rows.kept))
                forecast->whyNoUndo = whyNoUndoOrder;
            builder.add(bench, *forecast);
            earlier.add(*forecast);
        }
        return {};
    }

    Result<long long> runAsShown(size_t index, const sql::Admitted &statement, RowSink &sink,
                                 UndoRecorder &recorder)
    {
        Expectation &expectation = m_expectations[index];
        Result<Forecast> forecast = forecastOf(recorder.bench(), statement, {});
        RETURN_IF_FAILED(forecast);
        if (!expectation.isMetBy(*forecast)) {
            m_unmet = index;
            if (!forecast->isAvailable())
                expectation.distrust(forecast->whyUnavailable);
            return notAsShown();
        }
        const Result<Observation> observation = runAndObserve(
            recorder.bench(), statement, *forecast, sink, index + 1 == m_statements.size());
        RETURN_IF_FAILED(observation);
        if (!observation->agrees()) {
            expectation.learn(*observation, forecast->rows.shown);
            return notAsShown();
        }
        recorder.add(*forecast);
        return observation->affected;
    }

    DatabaseAccess &m_database;
    UndoStore &m_undo;
    const WriteTarget m_target;
    const std::vector<sql::Statement> m_statements;
    std::vector<Expectation> m_expectations;
    bool m_promisedUndo = false;
    // Of the last approved run.
    std::optional<std::string> m_whyAskedAgain;
    std::optional<size_t> m_unmet; // The statement whose rows differed before it ran.
    std::string m_whyNoUndo;
};

} // namespace

std::shared_ptr<WritePlan> makeRowWritePlan(DatabaseAccess &database, UndoStore &undo,
                                            WriteTarget target,
                                            std::vector<sql::Statement> statements)
{
    return std::make_shared<RowWritePlan>(database, undo, std::move(target), std::move(statements));
}

} // namespace countersign
