#include "mcp/approval/approver.h"

#include "mcp/base/text.h"

namespace countersign {

Decision Decision::deniedByPerson(std::string_view note)
{
    note = trimmed(note);
    return {Kind::Denied,
            note.empty() ? "The person denied this write. Do not send it again unless they ask."
                         : fmt::format("The person denied this write, with the note: {}", note)};
}

std::string_view Decision::name() const
{
    constexpr std::string_view names[] = {"approved", "denied", "expired", "cancelled", "failed"};
    return names[int(kind)];
}

} // namespace countersign
