#include "ui/extensions/schema_form.h"

#include "mcp/base/text.h"
#include "ui/widgets/controls.h"

#include <QComboBox>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <countersign/reply.h>

namespace countersign::ui {
namespace {

// An optional value is written as "this, or null".
const Json &withoutNull(const Json &property)
{
    const Json &choices = member(property, "anyOf");
    return choices.is_array() && choices.size() == 2 && stringMember(choices[1], "type") == "null"
               ? choices[0]
               : property;
}

Result<Json> readTyped(const std::string &name, const QString &typed, bool isText, bool mayBeText)
{
    if (typed.trimmed().isEmpty() || isText)
        return Result<Json>(tl::in_place,
                            typed.trimmed().isEmpty() ? Json() : Json(typed.toStdString()));
    Result<Json> parsed = parseJson(typed.toStdString());
    if (parsed || mayBeText)
        return parsed ? parsed : Result<Json>(tl::in_place, typed.toStdString());
    return fail(Error::Code::Invalid,
                R"({} must be written as JSON, such as 12, ["a"] or {{"a": 1}}.)", name);
}

} // namespace

SchemaForm::SchemaForm(const std::string &schemaJson, const std::string &valuesJson)
    : m_original(valuesJson)
{
    setLayout(column({}, 10));
    const Json values = Json::parse(valuesJson);
    if (schemaJson.empty()) {
        m_whole = new QPlainTextEdit(qt(values.dump(2)));
        m_whole->setFont(codeFont());
        m_whole->setTabChangesFocus(true);
        m_whole->setFixedHeight(72);
        layout()->addWidget(field("Config, as JSON", m_whole));
        return;
    }
    const Json schema = Json::parse(schemaJson);
    for (const bool isRequired : {true, false}) {
        for (const auto &property : member(schema, "properties").items()) {
            if (contains(member(schema, "required"), property.key()) == isRequired)
                addField(property.key(), property.value(), member(values, property.key()),
                         isRequired);
        }
    }
}

void SchemaForm::addField(const std::string &name, const Json &property, const Json &value,
                          bool isRequired)
{
    const Json &shape = withoutNull(property);
    const Json &type = member(shape, "type");
    const Json &usual = member(property, "default");
    const QString hint = !usual.is_null() ? revealed(sdk::textOf(usual))
                         : isRequired     ? "Required"
                                          : "Optional";
    const Json choices = type == "boolean" ? Json::array({true, false}) : member(shape, "enum");

    QWidget *control = nullptr;
    if (choices.is_array()) {
        auto *box = new QComboBox;
        box->addItem("(" + hint + ")");
        for (const Json &choice : choices)
            box->addItem(revealed(sdk::textOf(choice)));
        box->setCurrentIndex(
            int(std::find(choices.begin(), choices.end(), value) - choices.begin() + 1)
            % box->count());
        m_fields.push_back({name, [box, choices] {
                                return Result<Json>(tl::in_place,
                                                    box->currentIndex() == 0
                                                        ? Json()
                                                        : choices[box->currentIndex() - 1]);
                            }});
        control = box;
    } else {
        QLineEdit *edit = lineEdit(revealed(name), hint);
        edit->setText(value.is_null()
                          ? QString()
                          : qt(type == "string" ? sdk::textOf(value) : toJsonText(value)));
        m_fields.push_back(
            {name, [name, edit, isText = type == "string", mayBeText = !type.is_string()] {
                 return readTyped(name, edit->text(), isText, mayBeText);
             }});
        control = edit;
    }
    QWidget *captioned = field(revealed(name), control);
    if (const std::string_view description = stringMember(property, "description");
        !description.empty())
        captioned->layout()->addWidget(paragraph(revealed(description)));
    layout()->addWidget(captioned);
}

Result<std::string> SchemaForm::values() const
{
    Result<Json> object = parseJson(m_whole ? m_whole->toPlainText().toStdString() : m_original);
    if (!object || !object->is_object())
        return fail(Error::Code::Invalid, "The config must be a JSON object{}.",
                    object ? ", in braces" : ": " + object.error().message);
    for (const Field &each : m_fields) {
        const Result<Json> value = each.read();
        RETURN_IF_FAILED(value);
        object->erase(each.name);
        if (!value->is_null())
            object->emplace(each.name, *value);
    }
    return toJsonText(*object);
}

} // namespace countersign::ui
