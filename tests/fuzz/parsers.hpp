// Every parser that we wrote, as a function of arbitrary bytes. Each may refuse, and must do nothing worse.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace xs::test {

// Returns whether the input was accepted.
using Parser = bool (*)(std::string_view input);

// By the name of the folder in tests/data/fuzz/ that holds the parser's seeds, and what fuzzing has found.
const std::map<std::string, Parser>& parsers();

}  // namespace xs::test
