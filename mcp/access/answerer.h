#pragma once

#include "mcp/base/json.h"

#include <chrono>
#include <functional>
#include <vector>

namespace countersign {

inline constexpr std::chrono::minutes maxTimeToAnswer{15};

struct Question {
    enum class Kind { Form, Sampling, Roots };

    std::string key;
    Kind kind = Kind::Form;
    std::string paramsJson = "{}";
};

// The client of one call, as someone who can be asked, in whichever era it speaks. Safe from any
// thread, and nothing here blocks.
class Answerer {
public:
    // An object for each question, in their order. It fails as Refused if the client cannot or will
    // not answer, as Cancelled once the call or its session is gone, or as TimedOut.
    using OnAnswers = std::function<void(const Result<std::vector<Json>> &)>;
    using Withdraw = std::function<void()>;

    virtual ~Answerer() = default;

    [[nodiscard]] virtual bool canAnswer(Question::Kind kind) const = 0;
    // Whether this call or another of its session has put that question, and awaits the answer.
    [[nodiscard]] virtual bool isBeingAsked(std::string_view key) const = 0;
    // `onAnswers` runs once, on a server thread, unless the questions are withdrawn first. They
    // stay open if the call replies meanwhile.
    virtual Withdraw ask(std::vector<Question> questions, std::chrono::milliseconds patience,
                         OnAnswers onAnswers) = 0;
};

} // namespace countersign
