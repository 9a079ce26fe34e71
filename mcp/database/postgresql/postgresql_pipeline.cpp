#include "mcp/database/postgresql/postgresql_pipeline.h"

#include "mcp/database/abandonable.h"
#include "mcp/database/postgresql/postgresql_values.h"
#include "mcp/database/socket_wait.h"

#include <algorithm>

namespace countersign {
namespace {

using namespace std::chrono_literals;
using Step = PostgreSqlPipeline::Step;
using Reply = std::unique_ptr<PGresult, decltype(&PQclear)>;

// A cancel costs a connection of its own, so unwanted rows first get this long to end by
// themselves.
constexpr auto drainTime = 5ms;
// The server ignores a cancel that comes between two statements.
constexpr auto cancelInterval = 100ms;
constexpr auto patienceAfterStop = 800ms;
constexpr const char *keptName = "countersign";

Limits until(Limits::Clock::time_point deadline)
{
    return {.timeout = 0s, .start = deadline};
}

// One round trip.
class Exchange {
public:
    Exchange(PGconn *connection, const Limits &limits) : m_connection(connection), m_limits(limits)
    {
    }

    // False if the connection is left in a state that we do not know.
    bool run(std::span<const Step> steps)
    {
        const auto send = std::bind_front(&Exchange::send, this);
        const auto receive = std::bind_front(&Exchange::receive, this);
        const Step end{.kind = Step::Kind::ThenCleanUp};
        return std::ranges::all_of(steps, send) && send(end) && std::ranges::all_of(steps, receive)
               && receive(end);
    }

    Result<> outcome;
    std::string sqlState; // Of that, if it is the server's failure.

private:
    bool send(const Step &step)
    {
        const PostgreSqlParameters params(step.params);
        int isSent = 0;
        switch (step.kind) {
        case Step::Kind::Run:
            isSent = PQsendQueryParams(m_connection, step.text.c_str(), params.count(),
                                       params.types(), params.values(), nullptr, nullptr, 0);
            break;
        case Step::Kind::RunKept:
            isSent = PQsendQueryPrepared(m_connection, keptName, 0, nullptr, nullptr, nullptr, 0);
            break;
        case Step::Kind::Prepare:
        case Step::Kind::Keep:
            isSent = PQsendPrepare(m_connection, step.kind == Step::Kind::Keep ? keptName : "",
                                   step.text.c_str(), params.count(), params.types());
            break;
        case Step::Kind::Describe:
            isSent = PQsendDescribePrepared(m_connection, "");
            break;
        case Step::Kind::ThenCleanUp:
            isSent = PQpipelineSync(m_connection);
            break;
        }
        return isSent != 0 || lose(PQerrorMessage(m_connection));
    }

    bool receive(const Step &step)
    {
        if (step.receive && step.kind == Step::Kind::Run && !step.isCheck)
            PQsetSingleRowMode(m_connection);
        while (awaitReply()) {
            const Reply reply(PQgetResult(m_connection), &PQclear);
            if (!reply)
                return true;
            switch (PQresultStatus(reply.get())) {
            case PGRES_PIPELINE_SYNC:
                m_isCleaningUp = true;
                return true;
            case PGRES_PIPELINE_ABORTED:
                break;
            case PGRES_SINGLE_TUPLE:
            case PGRES_TUPLES_OK:
            case PGRES_COMMAND_OK:
                if (step.receive && (m_isWanted || step.isCheck) && !step.receive(reply.get()))
                    loseInterest();
                break;
            default:
                if (endsConnection(reply.get()))
                    return lose(PQresultErrorMessage(reply.get()));
                if (m_isCleaningUp)
                    return false;
                report(postgreSqlError(reply.get(), step.prefixLength), sqlStateOf(reply.get()));
            }
        }
        return false;
    }

    bool awaitReply()
    {
        while (PQisBusy(m_connection) != 0) {
            const int unsent = PQflush(m_connection);
            if (unsent < 0)
                return lose(PQerrorMessage(m_connection));
            // Flushing also reads.
            if (PQisBusy(m_connection) == 0)
                break;
            const auto ready = waitForSocket(PQsocket(m_connection), {true, unsent > 0},
                                             m_nextCancel ? until(*m_nextCancel) : m_limits);
            if (!ready && !cancel(ready.error()))
                return false;
            if (ready && PQconsumeInput(m_connection) == 0)
                return lose(PQerrorMessage(m_connection));
        }
        return true;
    }

    void loseInterest()
    {
        m_isWanted = false;
        if (!m_nextCancel)
            m_nextCancel = Limits::Clock::now() + drainTime;
    }

    // Waits until the server has taken the request, so that it cannot hit a later statement.
    bool cancel(const Error &reason)
    {
        report(reason);
        if (!m_giveUp)
            m_giveUp = Limits::Clock::now() + patienceAfterStop;
        if (Limits::Clock::now() >= *m_giveUp)
            return false;
        const std::shared_ptr<PGcancel> request(PQgetCancel(m_connection), &PQfreeCancel);
        const Result<int> isTaken = runAbandonable(
            [request] {
                char problem[256];
                return PQcancel(request.get(), problem, sizeof problem);
            },
            until(*m_giveUp));
        m_nextCancel = Limits::Clock::now() + cancelInterval;
        return isTaken.value_or(0) != 0;
    }

    void report(Error error, std::string_view state = {})
    {
        if (!outcome || !m_isWanted || m_isCleaningUp)
            return;
        outcome = fail(std::move(error));
        sqlState = state;
    }

    bool lose(std::string_view cause)
    {
        report({Error::Code::Disconnected, fmt::format("The connection to PostgreSQL was lost: {}.",
                                                       cause.substr(0, cause.find('\n')))});
        return false;
    }

    PGconn *m_connection;
    const Limits &m_limits;
    bool m_isWanted = true;
    bool m_isCleaningUp = false;
    std::optional<Limits::Clock::time_point> m_nextCancel;
    std::optional<Limits::Clock::time_point> m_giveUp;
};

} // namespace

PostgreSqlPipeline::Step PostgreSqlPipeline::Step::keeping(std::string query, std::string &value)
{
    Step step;
    step.text = std::move(query);
    step.isCheck = true;
    step.receive = [&value](PGresult *result) {
        if (PQntuples(result) > 0)
            value = PQgetvalue(result, 0, 0);
        return true;
    };
    return step;
}

PostgreSqlPipeline::PostgreSqlPipeline(PostgreSqlHandle handle) : m_handle(std::move(handle))
{
    // By default notices go to our standard error.
    PQsetNoticeProcessor(m_handle.get(), [](void *, const char *) {}, nullptr);
    PQsetnonblocking(m_handle.get(), 1);
    PQenterPipelineMode(m_handle.get());
}

Result<> PostgreSqlPipeline::run(std::span<const Step> steps, const Limits &limits)
{
    if (!m_isUsable)
        return fail(Error::Code::Disconnected, "The connection to PostgreSQL was lost.");
    if (limits.mustStop())
        return limits.stopReason();
    Exchange exchange(handle(), limits);
    m_isUsable = exchange.run(steps);
    if (!exchange.outcome)
        m_lastSqlState = std::move(exchange.sqlState);
    return std::move(exchange.outcome);
}

Result<> PostgreSqlPipeline::cleanUp(std::span<const Step> steps)
{
    return run(steps, {.timeout = 1s});
}

bool PostgreSqlPipeline::isConnected()
{
    // An idle server speaks only to say goodbye.
    m_isUsable = m_isUsable && !isReadable(PQsocket(handle()));
    return m_isUsable;
}

} // namespace countersign
