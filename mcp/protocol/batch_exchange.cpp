#include "mcp/protocol/batch_exchange.h"

namespace countersign {

BatchExchange::BatchExchange(std::shared_ptr<Exchange> whole, size_t messageCount)
    : m_whole(std::move(whole)), m_outstanding(messageCount)
{
}

void BatchExchange::collect(const std::string &response)
{
    const std::scoped_lock lock(m_mutex);
    if (!response.empty())
        m_responses.append(m_responses.empty() ? "[" : ",").append(response);
    if (--m_outstanding > 0)
        return;
    if (m_responses.empty())
        m_whole->acknowledge();
    else
        m_whole->respond(m_responses + "]", 200);
}

} // namespace countersign
