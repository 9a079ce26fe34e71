#pragma once

#include "mcp/gate/connection.h"
#include "mcp/secrets/dsn_store.h"

namespace countersign {

// Carries the server threads' requests for a DSN to the thread that it was created on.
class LookupRelay {
public:
    using Answer = std::function<void(const std::string &name, Limits::Clock::time_point callStart,
                                      const DsnStore::OnDsn &reply)>;

    explicit LookupRelay(Answer answer);
    // Fails the lookups that wait, and all later ones.
    ~LookupRelay();

    [[nodiscard]] KeychainLookup lookup() const;

private:
    class Desk;

    QObject m_context;
    const std::shared_ptr<Desk> m_desk;
};

} // namespace countersign
