#pragma once

namespace countersign {

// Unknown: not asked yet, or it gives no answer.
enum class KeychainState { Unknown, Available, Locked, Absent };

} // namespace countersign
