#pragma once

#include "mcp/approval/approver.h"

#include <QObject>

#include <deque>

namespace countersign::ui {

struct SqlListing;

// The desktop app's approver: the requests that wait, oldest first, on the GUI thread.
class WaitingApprovals final : public QObject, public Approver {
    Q_OBJECT

public:
    struct Entry {
        std::shared_ptr<const ApprovalRequest> request;
        std::shared_ptr<const SqlListing> listing;
        Decide decide;
        std::shared_ptr<const Preview> preview;
    };

    void show(std::shared_ptr<const ApprovalRequest> request, Decide decide) override;
    void fillIn(const std::string &id, std::shared_ptr<const Preview> preview) override;
    void dismiss(const std::string &id) override;

    [[nodiscard]] const std::deque<Entry> &entries() const { return m_entries; }
    // By id, so that an answer can only ever reach the request that was on the screen.
    void decide(const std::string &id, const Decision &decision);

signals:
    void changed();
    void arrived(const countersign::ApprovalRequest &request);
    // The person asked to see the dialog.
    void reviewRequested();

private:
    void remove(const std::string &id);

    std::deque<Entry> m_entries;
};

} // namespace countersign::ui
