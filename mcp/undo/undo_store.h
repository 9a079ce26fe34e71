#pragma once

#include "mcp/base/result.h"

#include <QString>

#include <chrono>

namespace countersign {

inline constexpr std::chrono::days undoLifetime{7};

// A file for each write that can be taken back, which only the user may read. Safe from any thread.
class UndoStore {
public:
    explicit UndoStore(QString folder) : m_folder(std::move(folder)) {}

    // On disk when it returns.
    [[nodiscard]] Result<> save(const std::string &id, std::string_view record);
    [[nodiscard]] Result<std::string> load(const std::string &id) const;
    [[nodiscard]] bool has(const std::string &id) const;
    void remove(const std::string &id);
    void removeExpired();

private:
    [[nodiscard]] QString fileOf(const std::string &id) const;

    const QString m_folder;
};

} // namespace countersign
