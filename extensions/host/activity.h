#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <string>

namespace countersign {

// An extension's call counts and its latest log lines. Safe from any thread.
class ExtensionActivity {
public:
    using Echo = std::function<void(std::string_view line)>;

    explicit ExtensionActivity(Echo echo = {}) : m_echo(std::move(echo)) {}

    void log(std::string_view text);
    [[nodiscard]] std::string logText() const;

    std::atomic<long long> calls = 0;
    std::atomic<long long> failures = 0;
    std::atomic<long long> linesLogged = 0;

private:
    const Echo m_echo;
    mutable std::mutex m_mutex;
    std::deque<std::string> m_lines;
};

} // namespace countersign
