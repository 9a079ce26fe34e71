#pragma once

#include "extensions/host/extension_host.h"

#include <QFrame>

class QLabel;

namespace countersign::ui {

class Banner;
class ElidedLabel;
class Pill;
class Switch;

// What a scope lets an extension do, in the person's terms.
[[nodiscard]] QString explainGrant(std::string_view scope);

class ExtensionCard final : public QFrame {
public:
    explicit ExtensionCard(const std::function<void(const ExtensionManifest &)> &onToggle);

    // `settings` is null for an extension that is off.
    void set(const ExtensionStatus &status, const ExtensionSettings *settings, bool isConfirmed);

private:
    ExtensionManifest m_manifest;
    ElidedLabel *m_name;
    ElidedLabel *m_origin;
    Pill *m_state;
    Switch *m_switch;
    QLabel *m_description;
    QLabel *m_scopes;
    QLabel *m_tools;
    Banner *m_problem;
};

} // namespace countersign::ui
