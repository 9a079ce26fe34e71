#pragma once

#include "mcp/base/json.h"

#include <QWidget>

class QPlainTextEdit;

namespace countersign::ui {

// A field for each property of a JSON Schema. Without a schema, one for the whole object as JSON.
class SchemaForm final : public QWidget {
public:
    SchemaForm(const std::string &schemaJson, const std::string &valuesJson);

    // As JSON text. A field that is left empty is left out, and values that have no field are kept.
    [[nodiscard]] Result<std::string> values() const;

private:
    struct Field {
        std::string name;
        std::function<Result<Json>()> read;
    };

    void addField(const std::string &name, const Json &property, const Json &value,
                  bool isRequired);

    std::string m_original;
    std::vector<Field> m_fields;
    QPlainTextEdit *m_whole = nullptr;
};

} // namespace countersign::ui
