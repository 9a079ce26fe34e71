#include "tests/fuzz/targets/mutation.h"

#include <random>

namespace countersign::testing {
namespace {

bool isInWord(char c)
{
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

// Of the word, quoted text, bracket or single character that starts `text`.
size_t unitLength(std::string_view text)
{
    if (text.empty())
        return 0;
    if (isInWord(text.front()))
        return std::ranges::find_if_not(text, isInWord) - text.begin();
    if (text.front() == '"' || text.front() == '\'')
        return std::min(text.find(text.front(), 1), text.size() - 1) + 1;
    int depth = 0;
    size_t length = 0;
    do {
        const char c = text[length++];
        depth += int(c == '(' || c == '[' || c == '{') - int(c == ')' || c == ']' || c == '}');
    } while (depth > 0 && length < text.size());
    return length;
}

std::string_view someUnits(std::string_view text, size_t count, std::minstd_rand &random)
{
    size_t start = random() % (text.size() + 1);
    while (start > 0 && isInWord(text[start - 1]))
        --start;
    size_t end = start;
    while (count-- > 0)
        end += unitLength(text.substr(end));
    return text.substr(start, end - start);
}

// Tries for one that follows the same character as `place` does, and so is likely to fit there.
std::string_view donation(std::string_view text, size_t place, std::span<const std::string> donors,
                          size_t count, std::minstd_rand &random)
{
    for (int triesLeft = 20;; --triesLeft) {
        const std::string &donor = donors[random() % donors.size()];
        const std::string_view units = someUnits(donor, count, random);
        if (triesLeft == 0 || place == 0
            || (units.data() != donor.data() && *(units.data() - 1) == text[place - 1]))
            return units;
    }
}

} // namespace

std::string mutated(std::string text, std::span<const std::string> donors, std::uint32_t seed)
{
    std::minstd_rand random(std::mt19937(seed).operator()());
    const auto someCount = [&random]() -> size_t { return random() % 2 == 0 ? 1 : random() % 9; };
    do {
        const std::string_view old = someUnits(text, someCount(), random);
        const size_t place = old.data() - text.data();
        if (random() % 8 == 0)
            text.insert(place, 1, char(random()));
        else
            text.replace(place, old.size(), donation(text, place, donors, someCount(), random));
    } while (random() % 3 == 0);
    return text;
}

} // namespace countersign::testing
