#include "mcp/transport/line_splitter.h"

#include "mcp/base/text.h"

#include <utility>

namespace countersign {

void LineSplitter::feed(std::string_view data, const OnLine &onLine)
{
    for (;;) {
        const size_t lineEnd = data.find('\n');
        if (!m_isSkipping)
            m_line += data.substr(0, lineEnd);
        if (m_line.size() > m_maxBytes) {
            m_line.clear();
            m_isSkipping = true;
            onLine(std::nullopt);
        }
        if (lineEnd == std::string_view::npos)
            return;
        data.remove_prefix(lineEnd + 1);
        m_isSkipping = false;
        if (std::string line = std::exchange(m_line, {}); !trimmed(line).empty())
            onLine(std::move(line));
    }
}

} // namespace countersign
