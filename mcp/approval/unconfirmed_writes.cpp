#include "mcp/approval/unconfirmed_writes.h"

#include "mcp/approval/request_text.h"
#include "mcp/preview/preview.h"
#include "mcp/sql/admit.h"

namespace countersign {
namespace {

constexpr int maxUnconfirmedAttempts = 3;

bool changesOnlyRows(const ApprovalRequest &request)
{
    return std::ranges::all_of(request.statements, [&](const sql::Statement &statement) {
        return sql::admit(request.target.dialect, statement, sql::Effect::Write).has_value();
    });
}

} // namespace

void UnconfirmedWrites::show(std::shared_ptr<const ApprovalRequest> request, Decide decide)
{
    if (request->tool != "execute_write_query" || !request->extension.empty()
        || !changesOnlyRows(*request))
        return m_person.show(std::move(request), std::move(decide));
    const std::scoped_lock lock(m_mutex);
    std::erase_if(m_writes, [](const auto &item) { return item.second.life.expired(); });
    Write &write = m_writes[request->id];
    write = {request->calls, std::move(decide), write.attempts + 1};
}

void UnconfirmedWrites::fillIn(const std::string &id, std::shared_ptr<const Preview> preview)
{
    std::unique_lock lock(m_mutex);
    const auto found = m_writes.find(id);
    if (found == m_writes.end()) {
        lock.unlock();
        return m_person.fillIn(id, std::move(preview));
    }
    const Write &write = found->second;
    if (preview->isRefused)
        write.decide({Decision::Kind::Refused, whyRefused(*preview)});
    else if (write.attempts > maxUnconfirmedAttempts)
        write.decide({Decision::Kind::Refused, "Other writers keep changing the same rows."});
    else
        write.decide({.kind = Decision::Kind::Approved,
                      .explanation = "Nobody was asked: write_confirmation is false.",
                      .takesAnyRows = true,
                      .isUnconfirmed = true});
}

void UnconfirmedWrites::dismiss(const std::string &id)
{
    m_person.dismiss(id);
}

} // namespace countersign
