#pragma once

#include "mcp/approval/approver.h"

#include <map>

namespace countersign {

// What "write_confirmation": false asks for. It lets the built-in tool's INSERT, UPDATE and DELETE
// through, and leaves everything else to the approver behind it.
class UnconfirmedWrites final : public Approver {
public:
    explicit UnconfirmedWrites(Approver &person) : m_person(person) {}

    void show(std::shared_ptr<const ApprovalRequest> request, Decide decide) override;
    void fillIn(const std::string &id, std::shared_ptr<const Preview> preview) override;
    void dismiss(const std::string &id) override;

private:
    struct Write {
        std::weak_ptr<WaitingCalls> life; // Lasts through every asking about it.
        Decide decide;
        int attempts = 0;
    };

    Approver &m_person;
    std::mutex m_mutex;
    std::map<std::string, Write> m_writes;
};

} // namespace countersign
