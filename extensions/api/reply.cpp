#include <countersign/reply.h>

#include <QByteArray>

namespace countersign::sdk {
namespace {

Json mediaBlock(const char *type, std::string_view bytes, std::string_view mimeType)
{
    return {{"type", type},
            {"data", QByteArrayView(bytes).toByteArray().toBase64().toStdString()},
            {"mimeType", mimeType}};
}

} // namespace

std::string textOf(const Json &value)
{
    return value.is_string() ? value.get<std::string>()
                             : value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Reply Reply::ofValue(Json value)
{
    Reply reply;
    reply.addText({}).content.back()["text"] = std::move(value);
    return reply;
}

Reply Reply::structured(Json value)
{
    Reply reply = ofValue(value);
    reply.structuredContent.emplace(std::move(value));
    return reply;
}

Reply &Reply::addText(std::string_view text)
{
    Json &block = content.emplace_back();
    block["type"] = "text";
    block["text"] = text;
    return *this;
}

Reply &Reply::addImage(std::string_view bytes, std::string_view mimeType)
{
    content.push_back(mediaBlock("image", bytes, mimeType));
    return *this;
}

Reply &Reply::addAudio(std::string_view bytes, std::string_view mimeType)
{
    content.push_back(mediaBlock("audio", bytes, mimeType));
    return *this;
}

Reply &Reply::addResourceLink(std::string_view uri, std::string_view name)
{
    content.push_back({{"type", "resource_link"}, {"uri", uri}, {"name", name}});
    return *this;
}

Reply &Reply::addResource(std::string_view uri, std::string_view text, std::string_view mimeType)
{
    content.push_back({{"type", "resource"},
                       {"resource", {{"uri", uri}, {"text", text}, {"mimeType", mimeType}}}});
    return *this;
}

} // namespace countersign::sdk
