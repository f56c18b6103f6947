#include "cli/environment.hpp"

#include <unistd.h>

#include <algorithm>

namespace xs::apps {
namespace {

// Runs before all other initialisers, since one of those might start OpenCL.
[[gnu::constructor(101)]] void copy_environment() { original_environment(); }

}  // namespace

const std::vector<std::string>& original_environment() {
  static const std::vector<std::string> entries = [] {
    std::vector<std::string> copy;
    for (char** entry = environ; *entry != nullptr; ++entry) copy.emplace_back(*entry);
    return copy;
  }();
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::transform(words.begin(), words.end(), pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

}  // namespace xs::apps
