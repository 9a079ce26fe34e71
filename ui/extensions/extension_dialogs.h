#pragma once

#include "extensions/host/extension_host.h"

class QWidget;

namespace countersign::ui {

class AppState;

// What a scope lets an extension do, in the person's terms.
[[nodiscard]] QString explainGrant(std::string_view scope);

// Asks for its scopes, its connection and its config, and enables it with those.
// `previous` is how it is set now, or was when it was last on.
void openExtensionSettings(AppState &state, const ExtensionManifest &manifest,
                           const std::optional<ExtensionSettings> &previous, QWidget *parent);
void openToolRunner(AppState &state, const ExtensionManifest &manifest, QWidget *parent);
void openExtensionLog(const ExtensionStatus &status, QWidget *parent);
void openNewExtension(AppState &state, QWidget *parent,
                      const std::function<void(const QString &file)> &onCreated);
// Asks, then makes connections of a YAML file's own sources, and takes them out of the file.
void moveSourcesToKeychain(AppState &state, const ExtensionManifest &manifest, QWidget *parent,
                           const std::function<void(const Result<> &)> &done);

} // namespace countersign::ui
