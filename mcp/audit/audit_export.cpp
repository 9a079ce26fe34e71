#include "mcp/audit/audit_export.h"

#include "mcp/audit/activity.h"

#include <QSaveFile>

namespace countersign {
namespace {

// Without the byte order mark, Excel would not take it for UTF-8.
constexpr std::string_view csvHeading = "\xEF\xBB\xBF"
                                        "id,time,client,user,connection,tool,statements,outcome,"
                                        "detail,approval_id,rows,duration_us,hash\r\n";

bool startsFormula(std::string_view text)
{
    // The last four are the full-width forms, which some spreadsheets convert.
    constexpr std::string_view signs[] = {"=",      "+",      "-",      "@",
                                          "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"};
    return std::ranges::any_of(signs,
                               [text](std::string_view sign) { return text.starts_with(sign); });
}

std::string csvLine(const StoredEntry &stored)
{
    const AuditEntry &entry = stored.entry;
    std::string line = fmt::format("{},{},", stored.id, utcText(entry.time));
    for (const std::string &text :
         {entry.client, entry.user, entry.connection, entry.tool, readableSql(entry.statements),
          entry.outcome, entry.detail, entry.approvalId})
        line += csvCell(text) + ",";
    return line
           + fmt::format("{},{},{}\r\n", entry.rows, entry.durationMicroseconds,
                         csvCell(stored.hash));
}

} // namespace

std::string csvCell(std::string_view text)
{
    std::string cell = "\"";
    // A spreadsheet that expects another separator starts cells in the middle of ours.
    bool mayStartCell = true;
    for (size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (mayStartCell && startsFormula(text.substr(i)))
            cell += '\'';
        cell.append(c == '"' ? 2 : 1, c);
        mayStartCell = c == ';' || quint8(c) < ' ' || (mayStartCell && (c == ' ' || c == '"'));
    }
    return cell + '"';
}

Result<long long> exportEntries(const AuditStore &store, const AuditFilter &filter,
                                ExportFormat format, const QString &path,
                                const std::stop_token &stop)
{
    QSaveFile file(path);
    const auto write = [&file](std::string_view text) {
        return file.write(text.data(), qint64(text.size())) >= 0;
    };
    const bool isCsv = format == ExportFormat::Csv;
    long long count = 0;
    bool isSound = file.open(QSaveFile::WriteOnly)
                   && file.setPermissions(QSaveFile::ReadOwner | QSaveFile::WriteOwner)
                   && (!isCsv || write(csvHeading));
    if (isSound) {
        RETURN_IF_FAILED(readMatching(store, filter, [&](const StoredEntry &stored) {
            ++count;
            isSound = write(isCsv ? csvLine(stored) : stored.exportedLine() + "\n");
            return isSound && !stop.stop_requested();
        }));
    }
    if (stop.stop_requested())
        return fail(Error::Code::Cancelled, "The export was stopped.");
    if (!isSound || !file.commit())
        return fail(Error::Code::Unavailable, "{} cannot be written: {}.", path.toStdString(),
                    file.errorString().toStdString());
    return count;
}

} // namespace countersign
