#pragma once

#include "mcp/base/descriptor.h"

#include <string>
#include <sys/un.h>

class QString;

namespace countersign {

// A name for a socket file that fits a socket address, however long its path. Valid while it lives.
class LocalSocketAddress {
public:
    explicit LocalSocketAddress(const QString &path);
    [[nodiscard]] const std::string &name() const { return m_name; }
    [[nodiscard]] sockaddr_un address() const;

private:
    Descriptor m_folder;
    std::string m_name;
};

// Blocking. Not valid if nobody listens there.
[[nodiscard]] Descriptor connectToLocalSocket(const QString &path);
// Blocking. False once the other side is gone.
bool writeAll(int descriptor, std::string_view bytes);

} // namespace countersign
