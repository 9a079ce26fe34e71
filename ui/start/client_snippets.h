#pragma once

#include <QList>
#include <QString>

namespace countersign::ui {

struct ClientSnippet {
    QString client;
    QString instruction;
    QString text;
};

struct ServerAddress {
    QString url;
    QString bridgeProgram;
    QString home;
};

// Each is for the user's own configuration, never a project's, so that no token lands in a
// repository.
[[nodiscard]] QList<ClientSnippet> clientSnippets(const ServerAddress &server,
                                                  const QString &token);

} // namespace countersign::ui
