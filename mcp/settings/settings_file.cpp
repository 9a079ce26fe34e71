#include "mcp/settings/settings_file.h"

#include "mcp/base/text_file.h"
#include "mcp/settings/settings_json.h"

#include <QFileInfo>
#include <QSaveFile>

namespace countersign {

Result<Settings> loadSettings(const QString &path)
{
    if (const QFileInfo file(path); !file.exists() && !file.isSymLink())
        return Settings();
    return readTextFile(path)
        .map(&QString::toStdString)
        .and_then(settingsFromJson)
        .map_error([&path](const Error &error) {
            return Error{error.code, fmt::format("{}: {}{}", path.toStdString(), error.message,
                                                 error.message.ends_with('.') ? "" : ".")};
        });
}

Result<> saveSettings(const QString &path, const Settings &settings)
{
    const std::string text = settingsToJson(settings);
    RETURN_IF_FAILED(settingsFromJson(text));
    QSaveFile file(path);
    const bool isSaved = file.open(QFile::WriteOnly)
                         && file.setPermissions(QFile::ReadOwner | QFile::WriteOwner)
                         && file.write(text.data(), qint64(text.size())) >= 0 && file.commit();
    if (!isSaved)
        return fail(Error::Code::Unavailable, "{} cannot be saved: {}.", path.toStdString(),
                    file.errorString().toStdString());
    return {};
}

} // namespace countersign
