#pragma once

#include "ui/clients/config_edit.h"

#include <QString>

namespace countersign::ui {

struct ServerAddress {
    std::string url; // Empty if HTTP has no address that will last.
    std::string bridgeProgram;
    std::string home;
};

// A program that we can connect, through the user's own configuration and never a project's.
struct ClientApp {
    enum class Format { Json, JsonWithComments, Toml };

    QString name;
    QString iconName;
    QString file;
    QString folder; // Is there once the program has run.
    Format format;
    std::string_view listKey;
    bool namesTheTransport = false;
    bool speaksHttp = true;
    QString nextStep;

    // What its entry holds in order to find the server.
    [[nodiscard]] const std::string &wayTo(const ServerAddress &server) const;
    // `text` is that of its file, or empty.
    [[nodiscard]] Result<ConfigEdit> edit(std::string_view text, const ServerAddress &server,
                                          const std::string &token) const;
};

// Reads the environment.
[[nodiscard]] std::vector<ClientApp> clientApps();

} // namespace countersign::ui
