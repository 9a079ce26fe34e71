#pragma once

#include <string>
#include <utility>

class QString;

namespace countersign {

// Owns a file descriptor.
class Descriptor {
public:
    explicit Descriptor(int descriptor = -1) : m_descriptor(descriptor) {}
    Descriptor(Descriptor &&other) noexcept;
    Descriptor &operator=(Descriptor &&other) noexcept;
    ~Descriptor();

    [[nodiscard]] int get() const { return m_descriptor; }
    [[nodiscard]] int release() { return std::exchange(m_descriptor, -1); }
    explicit operator bool() const { return m_descriptor >= 0; }

private:
    int m_descriptor;
};

// A name for a socket file that fits a socket address, however long its path. Valid while it lives.
class LocalSocketAddress {
public:
    explicit LocalSocketAddress(const QString &path);
    [[nodiscard]] const std::string &name() const { return m_name; }

private:
    Descriptor m_folder;
    std::string m_name;
};

// Blocking. Not valid if nobody listens there.
[[nodiscard]] Descriptor connectToLocalSocket(const QString &path);
// Blocking. False once the other side is gone.
bool writeAll(int descriptor, std::string_view bytes);

} // namespace countersign
