#include "extensions/host/authoring.h"

#include "extensions/host/discovery.h"

#include <QRegularExpression>

namespace countersign {
namespace {

Result<> checkFreeName(const QString &module, const QString &folder)
{
    if (!QRegularExpression(R"(\A[A-Za-z][A-Za-z0-9_-]{0,47}\z)").match(module).hasMatch())
        return fail(Error::Code::Invalid, "An extension's name starts with a letter, and has at "
                                          "most 48 letters, digits, _ and -.");
    if (extensionFiles({folder}).contains(module.toLower()))
        return fail(Error::Code::Invalid, "There is an extension named {} already.",
                    module.toStdString());
    return {};
}

Result<QString> writeNew(const QString &path, const QByteArray &content)
{
    QFile file(path);
    if (!file.open(QFile::WriteOnly | QFile::NewOnly) || file.write(content) != content.size()
        || !file.flush())
        return fail(Error::Code::Unavailable, "{} cannot be written: {}.", path.toStdString(),
                    file.errorString().toStdString());
    return path;
}

Result<QByteArray> contentOf(const QString &path)
{
    QFile file(path);
    if (!file.open(QFile::ReadOnly))
        return fail(Error::Code::Unavailable, "{} cannot be read: {}.", path.toStdString(),
                    file.errorString().toStdString());
    return file.readAll();
}

} // namespace

Result<QString> installExtension(const QString &file, const QString &folder)
{
    const QFileInfo source(file);
    if (!source.isFile() || !extensionKindOf(source))
        return fail(Error::Code::Invalid, "An extension is a .so, .py or .yaml file. Copy a Python "
                                          "package into the folder yourself.");
    RETURN_IF_FAILED(checkFreeName(source.baseName(), folder));
    return contentOf(file).and_then([&](const QByteArray &content) {
        return writeNew(folder + "/" + source.fileName(), content);
    });
}

Result<QString> createExtension(const NewExtension &wanted, const QString &folder)
{
    RETURN_IF_FAILED(checkFreeName(wanted.module, folder));
    const bool isPostgreSql = wanted.dialect == sql::Dialect::PostgreSql;
    const QString suffix = wanted.kind == ExtensionKind::Yaml ? ".yaml" : ".py";
    return contentOf(":/templates/extension" + suffix).and_then([&](QByteArray text) {
        text.replace("TYPE", isPostgreSql                            ? "postgres-sql"
                             : wanted.dialect == sql::Dialect::MySql ? "mysql-sql"
                                                                     : "sqlite-sql")
            .replace("PLACEHOLDER", isPostgreSql ? "$1" : "?")
            .replace("MODULE", wanted.module.toLower().replace('-', '_').toUtf8())
            .replace("CONNECTION", wanted.connection.toUtf8());
        return writeNew(folder + "/" + wanted.module + suffix, text);
    });
}

} // namespace countersign
