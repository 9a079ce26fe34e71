#include "mcp/undo/undo_record.h"

#include "mcp/base/text.h"

#include <QCborArray>
#include <QCborMap>

namespace countersign {
namespace {

constexpr int undoFormatVersion = 1;

// Bytes, since a database's text need not be UTF-8.
QCborValue cborOf(std::string_view text)
{
    return QByteArray(text.data(), qsizetype(text.size()));
}

std::string bytesIn(const QCborValue &value)
{
    return value.toByteArray().toStdString();
}

// Each value's first byte is its kind.
QCborArray encodeRow(const Data &row)
{
    QCborArray values;
    for (const Datum &value : row)
        values.append(cborOf(char(value.kind) + value.text));
    return values;
}

Data decodeRow(const QCborValue &values)
{
    Data row;
    for (const QCborValue value : values.toArray()) {
        const std::string bytes = bytesIn(value);
        if (!bytes.empty())
            row.push_back({Datum::Kind(bytes.front()), bytes.substr(1)});
    }
    return row;
}

QCborArray shapeOf(const TableFacts &table)
{
    QCborArray columns;
    for (size_t i = 0; i < table.columns.size(); ++i) {
        const ColumnFacts &column = table.columns[i];
        columns.append(QCborArray{cborOf(column.name), cborOf(column.type), contains(table.key, i),
                                  column.isGenerated()});
    }
    return {cborOf(table.id.schema), cborOf(table.id.name), columns};
}

tl::unexpected<Error> damagedRecord()
{
    return fail(Error::Code::Invalid, "The undo record is damaged.");
}

Result<QCborMap> parseRecord(std::string_view record)
{
    QCborParserError problem;
    QCborMap map = QCborValue::fromCbor(record.data(), qsizetype(record.size()), &problem).toMap();
    const qint64 version = map.value("version").toInteger();
    if (problem.error != QCborError::NoError || version < 1)
        return damagedRecord();
    if (version > undoFormatVersion)
        return fail(Error::Code::Invalid, "The undo record is from a newer Countersign.");
    return map;
}

} // namespace

std::string encodeUndoRecord(const UndoOrigin &origin, const UndoSteps &steps)
{
    std::map<const TableFacts *, qint64> numbers;
    QCborArray tables;
    QCborArray encodedSteps;
    for (const Changes &step : steps) {
        QCborArray rows;
        for (const Change &change : step) {
            const auto [number, isNew] = numbers.emplace(change.table, tables.size());
            if (isNew)
                tables.append(shapeOf(*change.table));
            rows.append(QCborArray{number->second, change.followsParent, encodeRow(change.before),
                                   encodeRow(change.after)});
        }
        encodedSteps.append(rows);
    }
    const QCborMap record{{"version", undoFormatVersion},
                          {"connection", cborOf(origin.connection)},
                          {"location", cborOf(origin.location)},
                          {"user", cborOf(origin.user)},
                          {"tables", tables},
                          {"steps", encodedSteps}};
    return record.toCborValue().toCbor().toStdString();
}

Result<UndoOrigin> undoOriginOf(std::string_view record)
{
    return parseRecord(record).map([](const QCborMap &map) {
        return UndoOrigin{bytesIn(map.value("connection")), bytesIn(map.value("location")),
                          bytesIn(map.value("user"))};
    });
}

Result<UndoSteps> undoStepsOf(Workbench &bench, std::string_view record)
{
    const Result<QCborMap> map = parseRecord(record);
    RETURN_IF_FAILED(map);
    std::vector<const TableFacts *> tables;
    for (const QCborValue shape : map->value("tables").toArray()) {
        const Result<const TableFacts *> table =
            bench.table({bytesIn(shape[0]), bytesIn(shape[1])});
        RETURN_IF_FAILED(table);
        if (shapeOf(**table) != shape.toArray())
            return obstacle("The columns or the key of {} have changed since.", (*table)->title);
        tables.push_back(*table);
    }
    UndoSteps steps;
    for (const QCborValue step : map->value("steps").toArray()) {
        Changes &changes = steps.emplace_back();
        for (const QCborValue row : step.toArray()) {
            const auto number = size_t(row[0].toInteger(-1));
            if (number >= tables.size())
                return damagedRecord();
            const Change &change = changes.emplace_back(Change{
                {decodeRow(row[2]), decodeRow(row[3])}, tables[number], false, row[1].toBool()});
            const auto isSound = [&change](const Data &side) {
                return side.empty()
                       || (side.size() == change.table->columns.size() && idOf(change.table, side));
            };
            if (!isSound(change.before) || !isSound(change.after) || change.before == change.after)
                return damagedRecord();
        }
    }
    return steps;
}

} // namespace countersign
