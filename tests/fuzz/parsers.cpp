#include "fuzz/parsers.hpp"

#include <fstream>

#include "cases/registry.hpp"
#include "io/matrix_market.hpp"
#include "io/shapes.hpp"
#include "io/stack.hpp"
#include "runtime/program/disk_cache.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"
#include "xstune/targets.hpp"

namespace xs::test {
namespace {

const TemporaryFolder& folder() {
  static const TemporaryFolder folder;
  return folder;
}

std::string as_file(std::string_view input, const std::string& name = "input") {
  return folder().write(name, std::string(input));
}

template <class Parse>
bool accepts(const Parse& parse) {
  try {
    parse();
    return true;
  } catch (const UsageError&) {
    return false;
  }
}

bool shapes(std::string_view input) {
  const bool as_argument = accepts([&] { apps::parse_shapes(input); });
  return accepts([&] { apps::read_shapes(as_file(input)); }) || as_argument;
}

bool parameters(std::string_view input) {
  return accepts([&] {
    const ParameterEntries entries = parse_parameters("input", input);
    for (const ParameterEntry& entry : entries) apps::validate_entry(entry);
    if (parse_parameters("copy", parameters_as_json(entries)).size() != entries.size()) std::abort();
  });
}

bool matrix_market(std::string_view input) {
  return accepts([&] {
    constexpr std::size_t kRoom = 1U << 14U;
    const apps::DenseMatrix matrix = apps::parse_matrix_market("input", input, kRoom);
    if (apps::parse_matrix_market("copy", matrix_market_text(matrix), kRoom).values.size() != matrix.values.size())
      std::abort();
  });
}

// Once as the whole file, and once behind a valid checksum, which a fuzzer would never find.
bool cache_entry(std::string_view input) {
  const std::string identity = "program", name = fingerprint(identity) + ".program";
  const DiskCache cache(folder().path());
  as_file(input, name);
  const bool as_whole = cache.load(identity).has_value();
  as_file("libxstream program 1\n" + fingerprint(input) + '\n' + std::string(input), name);
  return cache.load(identity).has_value() || as_whole;
}

}  // namespace

const std::map<std::string, Parser>& parsers() {
  static const std::map<std::string, Parser> all = {
      {"shapes", shapes},
      {"triplets", [](std::string_view input) { return accepts([&] { apps::expand_triplets(input); }); }},
      {"stack", [](std::string_view input) { return accepts([&] { apps::read_stack(as_file(input)); }); }},
      {"parameters", parameters},
      {"profile", [](std::string_view input) { return accepts([&] { apps::read_targets({}, {as_file(input)}); }); }},
      {"matrix-market", matrix_market},
      {"cache", cache_entry},
  };
  return all;
}

}  // namespace xs::test
