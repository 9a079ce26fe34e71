#include "extensions/host/hosted_database.h"

#include "extensions/host/exceptions.h"
#include "extensions/host/hosted_call.h"
#include "extensions/host/manifest.h"
#include "extensions/host/result_tree.h"
#include "mcp/database/engine.h"
#include "mcp/tools/statement_arguments.h"
#include "mcp/undo/undo_recorder.h"

namespace countersign {
namespace {

// An extension's results are capped by max_rows alone.
constexpr size_t anySize = std::numeric_limits<size_t>::max();
constexpr const char *closedMessage = "This database was closed, with its call or its context.";

} // namespace

class HostedDatabase::HostedTransaction final : public sdk::Transaction {
public:
    HostedTransaction(HostedCall &call, std::chrono::seconds timeout)
        : m_call(&call), m_timeout(std::min<std::chrono::seconds>(timeout, std::chrono::days(1)))
    {
    }

    void begin() override
    {
        if (m_open || !m_call)
            throw sdk::Error(m_open ? "The transaction has begun already." : closedMessage);
        m_open = valueOrThrow(m_call->beginApproved());
        m_recorder.emplace(*m_open, m_call->service().undoRecords());
        m_watchdog = m_call->service().loop().after(m_timeout, [weak = std::weak_ptr(m_open),
                                                                timeout = m_timeout] {
            if (const auto open = weak.lock())
                open->rollBack({Error::Code::TimedOut,
                                fmt::format("It was open for more than {} s.", timeout.count())});
        });
    }

    Json query(const std::string &sql, const sdk::Params &params) override
    {
        countersign::Transaction &transaction = open();
        const auto statement =
            m_call->requireGrant(grant::read).and_then([&] { return makeStatement(sql, params); });
        return resultTree(valueOrThrow(transaction.query(abortUnless(statement), anySize)));
    }

    Json write(const std::string &sql, const sdk::Params &params) override
    {
        countersign::Transaction &transaction = open();
        return resultTree(
            valueOrThrow(transaction.write(abortUnless(makeStatement(sql, params)), anySize,
                                           std::bind_front(&UndoRecorder::record, &*m_recorder)))
                .json);
    }

    Json commit() override
    {
        std::ignore = open();
        valueOrThrow(m_recorder->rehearseUndo());
        Result<> outcome = m_recorder->commit();
        if (!outcome && isInDoubt())
            outcome.error().message.insert(0, "The commit's outcome is unknown. ");
        valueOrThrow(outcome);
        m_isCommitted = true;
        m_call->countCommit();
        return {{"success", true}};
    }

    Json rollback() override
    {
        if (m_isCommitted)
            return {{"success", false}, {"error", "It has committed, and cannot be rolled back."}};
        open().rollBack({Error::Code::Cancelled, "The extension rolled it back."});
        if (isInDoubt())
            return {{"success", false}, {"error", "Some or all of it may have been written."}};
        return {{"success", true}};
    }

    void close()
    {
        m_watchdog.reset();
        m_recorder.reset();
        if (m_open) {
            m_open->rollBack({Error::Code::Cancelled, "It was still open when its call ended."});
            if (isInDoubt())
                m_call->noteDoubt();
        }
        m_open.reset();
        m_call = nullptr;
    }

private:
    countersign::Transaction &open() const
    {
        if (!m_open)
            throw sdk::Error(m_call ? "The transaction has not begun." : closedMessage);
        return *m_open;
    }

    // A transaction that has ended refuses all work, with the reason why it did.
    bool isInDoubt() const
    {
        const Result<> state = m_open->lend([](Session &, const Limits &) { return Result<>(); });
        return !state && state.error().code == Error::Code::CommitUnknown;
    }

    sql::Statement abortUnless(const Result<sql::Statement> &statement) const
    {
        if (!statement)
            m_open->rollBack(statement.error());
        return valueOrThrow(statement);
    }

    HostedCall *m_call;
    const std::chrono::seconds m_timeout;
    std::shared_ptr<countersign::Transaction> m_open;
    std::optional<UndoRecorder> m_recorder; // While m_open is there.
    EventLoop::Timer m_watchdog;
    bool m_isCommitted = false;
};

HostedDatabase::HostedDatabase(HostedCall &call, std::string dsnArgument) : m_call(&call)
{
    if (!dsnArgument.empty())
        m_contextWithDsn.emplace(call.context()).dsnArgument = std::move(dsnArgument);
}

std::string HostedDatabase::dbms()
{
    return std::string(engineName(valueOrThrow(facts()).dsn.dialect));
}

Json HostedDatabase::query(const std::string &sql, const sdk::Params &params)
{
    const auto text = checkOpen()
                          .and_then([this] { return m_call->requireGrant(grant::read); })
                          .and_then([&] { return makeStatement(sql, params); })
                          .and_then([this](const sql::Statement &statement) {
                              return m_call->service().database().query(context(), connection(),
                                                                        statement, anySize);
                          });
    return text ? resultTree(*text) : Json{{"success", false}, {"error", text.error().message}};
}

std::shared_ptr<sdk::Transaction> HostedDatabase::transaction(std::chrono::seconds timeout)
{
    valueOrThrow(checkOpen());
    if (m_contextWithDsn)
        throw sdk::Error("A database that is named by index_dsn is read-only.");
    return m_transactions.emplace_back(std::make_shared<HostedTransaction>(*m_call, timeout));
}

Result<ConnectionFacts> HostedDatabase::facts() const
{
    return checkOpen().and_then(
        [this] { return m_call->service().database().facts(context(), connection()); });
}

void HostedDatabase::close()
{
    m_call = nullptr;
    for (const auto &transaction : m_transactions)
        transaction->close();
}

Result<> HostedDatabase::checkOpen() const
{
    if (!m_call)
        return fail(Error::Code::Invalid, "{}", closedMessage);
    return {};
}

const CallContext &HostedDatabase::context() const
{
    return m_contextWithDsn ? *m_contextWithDsn : m_call->context();
}

std::string_view HostedDatabase::connection() const
{
    return m_call->target().connection;
}

} // namespace countersign
