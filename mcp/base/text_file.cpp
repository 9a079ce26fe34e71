#include "mcp/base/text_file.h"

#include <QFileInfo>
#include <QStringDecoder>

namespace countersign {

Result<QString> readTextFile(const QString &path)
{
    constexpr qint64 maxBytes = 4 << 20;
    QFile file(path);
    // Opening a pipe would block.
    if (!QFileInfo(file).isFile())
        return fail(Error::Code::Invalid, "it is not a regular file, or a link to one");
    if (!file.open(QFile::ReadOnly))
        return fail(Error::Code::Unavailable, "{}", file.errorString().toStdString());
    if (file.size() > maxBytes)
        return fail(Error::Code::Invalid, "it is larger than 4 MiB");
    const QByteArray bytes = file.read(maxBytes);
    QStringDecoder decode(
        QStringConverter::encodingForData(bytes).value_or(QStringConverter::Utf8));
    QString text = decode(bytes);
    if (decode.hasError())
        return fail(Error::Code::Invalid, "it is not saved as UTF-8");
    return text;
}

} // namespace countersign
