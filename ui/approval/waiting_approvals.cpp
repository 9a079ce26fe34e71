#include "ui/approval/waiting_approvals.h"

#include "ui/approval/sql_listing.h"

namespace countersign::ui {

void WaitingApprovals::show(std::shared_ptr<const ApprovalRequest> request, Decide decide)
{
    // Made here, on the server's thread: for a long statement it takes a while.
    auto listing = std::make_shared<const SqlListing>(
        SqlListing::of(request->target.dialect, request->statements));
    const auto add = [this,
                      entry = Entry{std::move(request), std::move(listing), std::move(decide)}] {
        m_entries.push_back(entry);
        emit changed();
        emit arrived(*entry.request);
    };
    QMetaObject::invokeMethod(this, add, Qt::QueuedConnection);
}

void WaitingApprovals::fillIn(const std::string &id, std::shared_ptr<const Preview> preview)
{
    const auto fill = [this, id, preview = std::move(preview)] {
        for (Entry &entry : m_entries) {
            if (entry.request->id == id)
                entry.preview = preview;
        }
        emit changed();
    };
    QMetaObject::invokeMethod(this, fill, Qt::QueuedConnection);
}

void WaitingApprovals::dismiss(const std::string &id)
{
    QMetaObject::invokeMethod(this, [this, id] { remove(id); }, Qt::QueuedConnection);
}

void WaitingApprovals::decide(const std::string &id, const Decision &decision)
{
    for (const Entry &entry : m_entries) {
        if (entry.request->id == id)
            entry.decide(decision);
    }
    remove(std::string(id));
}

void WaitingApprovals::remove(const std::string &id)
{
    if (std::erase_if(m_entries, [&id](const Entry &entry) { return entry.request->id == id; }) > 0)
        emit changed();
}

} // namespace countersign::ui
