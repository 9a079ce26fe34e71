#include "mcp/secrets/lookup_relay.h"

#include <QThread>

#include <condition_variable>

namespace countersign {

class LookupRelay::Desk : public std::enable_shared_from_this<Desk> {
public:
    Desk(QObject *context, Answer answer) : m_context(context), m_answer(std::move(answer)) {}

    Result<std::string> ask(const std::string &name, const Limits &limits)
    {
        const auto reply = std::make_shared<Reply>();
        std::unique_lock lock(m_mutex);
        if (m_context && m_context->thread() == QThread::currentThread())
            return fail(Error::Code::Refused, "The window's thread cannot wait for the keychain.");
        if (m_context)
            post(name, limits.start, reply);
        m_changed.wait_until(lock, limits.cancellation, limits.deadline(),
                             [&] { return reply->has_value() || !m_context; });
        if (reply->has_value())
            return **reply;
        if (!m_context)
            return fail(Error::Code::Unavailable, "Countersign is closing.");
        if (limits.cancellation.stop_requested())
            return limits.stopReason();
        return fail(keychainProblem(KeychainState::Unknown));
    }

    void close()
    {
        const std::scoped_lock lock(m_mutex);
        m_context = nullptr;
        m_changed.notify_all();
    }

private:
    using Reply = std::optional<Result<std::string>>;

    void post(const std::string &name, Limits::Clock::time_point start,
              const std::shared_ptr<Reply> &reply)
    {
        const auto deliver = [self = shared_from_this(), reply](const Result<std::string> &dsn) {
            const std::scoped_lock lock(self->m_mutex);
            reply->emplace(dsn);
            self->m_changed.notify_all();
        };
        QMetaObject::invokeMethod(
            m_context, [=, this] { m_answer(name, start, deliver); }, Qt::QueuedConnection);
    }

    std::mutex m_mutex;
    std::condition_variable_any m_changed;
    QObject *m_context; // Null once closed.
    const Answer m_answer;
};

LookupRelay::LookupRelay(Answer answer)
    : m_desk(std::make_shared<Desk>(&m_context, std::move(answer)))
{
}

LookupRelay::~LookupRelay()
{
    m_desk->close();
}

KeychainLookup LookupRelay::lookup() const
{
    return std::bind_front(&Desk::ask, m_desk);
}

} // namespace countersign
