#pragma once

#include <functional>
#include <optional>
#include <string>

namespace countersign {

// Cuts bytes into lines as they arrive, and passes over blank ones.
class LineSplitter {
public:
    // Nothing stands for a line past the limit, as soon as that is known. Its rest is skipped.
    using OnLine = std::function<void(std::optional<std::string>)>;

    explicit LineSplitter(size_t maxBytes = std::string::npos) : m_maxBytes(maxBytes) {}

    void feed(std::string_view data, const OnLine &onLine);

private:
    size_t m_maxBytes;
    std::string m_line;
    bool m_isSkipping = false;
};

} // namespace countersign
