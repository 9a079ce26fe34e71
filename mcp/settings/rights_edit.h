#pragma once

#include "mcp/settings/rights.h"

// How what the person does in the window changes the record of confirmed rights. Each result may
// hold more than the file does; review() trims it.
namespace countersign {

// Adds what differs between `before` and `after`, and nothing that was waiting already. The
// window does not edit OAuth, so that is left as it is.
void confirmEdit(Rights &confirmed, const Settings &before, const Rights &after);
void confirmAll(Rights &confirmed, const Rights &wanted);
void renameConnection(Rights &confirmed, const std::string &from, const std::string &to);

// `written` with each change that waits undone. What the file cannot undo, such as changed code or
// a replaced token, is taken out.
[[nodiscard]] Settings withoutUnconfirmed(const Settings &written, const Rights &confirmed,
                                          const CodeDigest &codeDigest);

} // namespace countersign
