#pragma once

#include <memory>
#include <mutex>

namespace countersign {

// An immutable value that is replaced whole. Readers keep the one that they started with.
template <typename T>
class Snapshot {
public:
    [[nodiscard]] std::shared_ptr<const T> get() const
    {
        const std::scoped_lock lock(m_mutex);
        return m_value;
    }

    void set(T value)
    {
        auto next = std::make_shared<const T>(std::move(value));
        const std::scoped_lock lock(m_mutex);
        m_value.swap(next);
    }

private:
    mutable std::mutex m_mutex;
    std::shared_ptr<const T> m_value = std::make_shared<const T>();
};

} // namespace countersign
