#pragma once

#include "tests/support/http_client.h"

namespace countersign::testing {

// A client over HTTP that says it can show forms, and leaves the answering to the test.
struct FormClient {
    int port;
    QByteArray token = "agent";

    // Modern. `params` are those of tools/call. Gives the whole response.
    [[nodiscard]] Json call(Json params) const;
    // The same call again, with the state of `response`, and `answer` to each of its questions.
    [[nodiscard]] Json repeat(Json params, const Json &response, const Json &answer) const;

    // Legacy. Gives the headers for what follows.
    [[nodiscard]] Headers openSession(std::string_view revision = "2025-11-25") const;
    [[nodiscard]] HttpResponse post(const Headers &session, Json message) const;
    [[nodiscard]] std::unique_ptr<HttpClient> start(const Headers &session, Json message) const;
};

// The params of the one question in a modern response; null if it has none.
[[nodiscard]] Json formIn(const Json &response);
[[nodiscard]] Json acceptedForm(const Json &content);

} // namespace countersign::testing
