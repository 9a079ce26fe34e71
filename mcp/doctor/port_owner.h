#pragma once

namespace countersign {

// Whether that process, which must be the user's own, listens on this TCP port.
[[nodiscard]] bool listensOnPort(long long process, int port);

} // namespace countersign
