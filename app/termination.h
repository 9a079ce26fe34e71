#pragma once

namespace countersign {

// Makes Ctrl+C, SIGTERM and a closed terminal leave the event loop, so that the server can drain.
void exitEventLoopOnSignals();

// From any thread, also before the loop runs.
void exitEventLoopSoon();

} // namespace countersign
