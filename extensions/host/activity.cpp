#include "extensions/host/activity.h"

#include "mcp/base/text.h"

#include <QTime>

namespace countersign {
namespace {

constexpr size_t linesKept = 500;
constexpr size_t maxLineBytes = 1000;

} // namespace

void ExtensionActivity::log(std::string_view text)
{
    const std::string time = QTime::currentTime().toString("HH:mm:ss  ").toStdString();
    const std::scoped_lock lock(m_mutex);
    for (const std::string_view line : split(text, '\n')) {
        if (m_echo)
            m_echo(line);
        m_lines.push_back(time + std::string(utf8Prefix(line, maxLineBytes))
                          + (line.size() > maxLineBytes ? "…" : ""));
        if (m_lines.size() > linesKept)
            m_lines.pop_front();
        ++linesLogged;
    }
}

std::string ExtensionActivity::logText() const
{
    const std::scoped_lock lock(m_mutex);
    return joined(std::vector(m_lines.begin(), m_lines.end()), "\n");
}

} // namespace countersign
