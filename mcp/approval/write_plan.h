#pragma once

#include "mcp/approval/approver.h"
#include "mcp/preview/preview.h"

namespace countersign {

// One write, as the desk takes it to the person and then to the database. Both calls block.
class WritePlan {
public:
    using Results = std::vector<Transaction::Written>;

    virtual ~WritePlan() = default;

    // Changes and locks nothing. What goes wrong is said in the preview.
    [[nodiscard]] virtual Preview preview(const CallContext &call) = 0;
    // Commits what the last preview showed. After a Conflict nothing is written, and the next
    // preview has the difference.
    [[nodiscard]] virtual Result<Results> execute(const CallContext &call, const std::string &id,
                                                  const Decision &approval) = 0;
};

} // namespace countersign
