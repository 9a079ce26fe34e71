#pragma once

#include "mcp/protocol/exchange.h"

#include <memory>
#include <mutex>

namespace countersign {

// Stands in for each message of a batch, and sends their responses as one list.
class BatchExchange final : public Exchange {
public:
    BatchExchange(std::shared_ptr<Exchange> whole, size_t messageCount);

    void notify(std::string message) override { m_whole->notify(std::move(message)); }
    void respond(std::string message, int) override { collect(message); }
    void acknowledge() override { collect({}); }
    void abandon() override { collect({}); }

private:
    void collect(const std::string &response);

    const std::shared_ptr<Exchange> m_whole;
    std::mutex m_mutex;
    size_t m_outstanding;
    std::string m_responses;
};

} // namespace countersign
