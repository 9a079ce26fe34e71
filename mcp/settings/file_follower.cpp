#include "mcp/settings/file_follower.h"

#include <QFileInfo>

namespace countersign {

FileFollower::FileFollower(QString path, const std::function<void()> &onChange)
    : m_path(std::move(path))
{
    // Some editors move the file away before they write the new one.
    m_pause.setInterval(std::chrono::milliseconds(200));
    m_pause.setSingleShot(true);
    m_pause.callOnTimeout([this, onChange] {
        watchFile();
        onChange();
    });
    const auto notice = [this] {
        if (!m_pause.isActive())
            m_pause.start();
    };
    QObject::connect(&m_watcher, &QFileSystemWatcher::fileChanged, notice);
    QObject::connect(&m_watcher, &QFileSystemWatcher::directoryChanged, notice);
    m_watcher.addPath(QFileInfo(m_path).path());
    watchFile();
}

// A watch stays with the file that it was set on, not with its name.
void FileFollower::watchFile()
{
    m_watcher.removePath(m_path);
    if (QFileInfo::exists(m_path))
        m_watcher.addPath(m_path);
}

} // namespace countersign
