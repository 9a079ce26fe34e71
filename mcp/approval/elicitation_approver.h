#pragma once

#include "mcp/approval/approver.h"

#include <map>

namespace countersign {

// Reaches the person through their own client, as a form: the standalone server's approver.
class ElicitationApprover final : public Approver {
public:
    void show(std::shared_ptr<const ApprovalRequest> request, Decide decide) override;
    void fillIn(const std::string &id, std::shared_ptr<const Preview> preview) override;
    void dismiss(const std::string &id) override;

private:
    class Form;

    std::mutex m_mutex;
    std::map<std::string, std::shared_ptr<Form>> m_forms;
};

} // namespace countersign
