#pragma once

#include <QFileSystemWatcher>
#include <QTimer>

#include <functional>

namespace countersign {

// Tells when a file may have been written, replaced, deleted or created.
class FileFollower {
public:
    FileFollower(QString path, const std::function<void()> &onChange);

private:
    void watchFile();

    const QString m_path;
    QFileSystemWatcher m_watcher;
    QTimer m_pause;
};

} // namespace countersign
