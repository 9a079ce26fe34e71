#pragma once

#include <string>

namespace countersign {

// The way back to a client for one message of theirs; what a transport implements. It ends with one
// of the last three calls. All are safe from any thread, and none blocks.
class Exchange {
public:
    virtual ~Exchange() = default;

    virtual void notify(std::string message) = 0;

    virtual void respond(std::string message, int httpStatus) = 0;
    // The message was one that gets no response.
    virtual void acknowledge() = 0;
    // The client cancelled its request.
    virtual void abandon() = 0;
};

} // namespace countersign
