#include "mcp/settings/settings_file.h"

#include "mcp/settings/settings_json.h"

#include <QFileInfo>
#include <QSaveFile>
#include <QStringDecoder>

namespace countersign {
namespace {

constexpr qint64 maxFileBytes = 4 << 20;

Result<Settings> readFile(QFile &file)
{
    // Opening a pipe would block.
    if (!QFileInfo(file).isFile())
        return fail(Error::Code::Invalid, "it is not a regular file, or a link to one");
    if (!file.open(QFile::ReadOnly))
        return fail(Error::Code::Unavailable, "{}", file.errorString().toStdString());
    if (file.size() > maxFileBytes)
        return fail(Error::Code::Invalid, "it is larger than 4 MiB");
    const QByteArray bytes = file.read(maxFileBytes);
    QStringDecoder decode(
        QStringConverter::encodingForData(bytes).value_or(QStringConverter::Utf8));
    const QString text = decode(bytes);
    if (decode.hasError())
        return fail(Error::Code::Invalid, "it is not saved as UTF-8");
    return settingsFromJson(text.toStdString());
}

} // namespace

Result<Settings> loadSettings(const QString &path)
{
    QFile file(path);
    if (!file.exists() && !QFileInfo(file).isSymLink())
        return Settings();
    return readFile(file).map_error([&path](const Error &error) {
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
