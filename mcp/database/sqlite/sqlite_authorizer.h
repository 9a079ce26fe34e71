#pragma once

#include <string>

namespace countersign {

// The engine's half of the gate: SQLite reports each thing that a statement would do, also through
// views and triggers, and this allows or denies it.
struct SqliteAuthorizer {
    enum class Allow { Reads, Dml, Transactions, Schema, Vacuum };

    Allow allowed = Allow::Reads;
    std::string denied; // What was denied last, for the message.

    // For sqlite3_set_authorizer.
    static int decide(void *self, int action, const char *first, const char *second,
                      const char *database, const char *trigger);
};

} // namespace countersign
