#include "ozaki/crossover.hpp"

#include "select/parameter_sources.hpp"
#include "support/format.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace xs::ozaki {
namespace {

constexpr const char* kMaxModuliName = "most_moduli";

std::string cube_of(Index side) { return formatted("{0}x{0}x{0}", side); }

// 0 if the problem is no cube.
Index side_of(const std::string& problem) {
  const int side = parse_int(problem.substr(0, problem.find('x'))).value_or(0);
  return side > 0 && problem == cube_of(side) ? side : 0;
}

}  // namespace

ParameterEntry crossover_entry(const std::string& device, ElementType type, Index side, const std::string& variant,
                               int most_moduli) {
  return {device,  std::string(Products::kName),   std::string(name_of(type)), cube_of(side),
          variant, {{kMaxModuliName, most_moduli}}};
}

std::string validate_entry(const ParameterEntry& entry) {
  if (entry.type != "d" && entry.type != "z") return formatted("ozaki has the types d and z, not '{}'", entry.type);
  if (side_of(entry.problem) == 0) return formatted("'{}' is no cube, such as 4096x4096x4096", entry.problem);
  if (find_variant<Products>(entry.variant) == nullptr) return formatted("ozaki has no variant '{}'", entry.variant);
  std::vector<int> counts = values_up_to(kMaxModuli);
  counts.insert(counts.begin(), 0);
  return violation({{kMaxModuliName, counts}}, entry.parameters);
}

// The first source that knows a type decides: a user's measurement is not mixed with the shipped one.
Crossovers::Crossovers(Device& device) {
  for (const ElementType type : {ElementType::real8, ElementType::complex8}) {
    for (const ParameterSource& source : parameter_sources()) {
      for (const ParameterEntry* entry : source.find_by_start(device.info(), Products::kName, name_of(type))) {
        if (const std::string fault = validate_entry(*entry); !fault.empty()) {
          warn_once(formatted("{}: an entry is skipped: {}", entry->file, fault));
        } else if (unsupported_reason<Products>(entry->variant, device.info(), {}).empty()) {
          by_side_[type].try_emplace(side_of(entry->problem),
                                     Allowance{entry->parameters.at(kMaxModuliName), entry->variant});
        }
      }
      if (by_side_.contains(type)) break;
    }
  }
}

std::optional<Crossovers::Allowance> Crossovers::allowance(const blas::Call& call) const {
  const auto measured = by_side_.find(call.c.type);
  if (measured == by_side_.end()) return std::nullopt;
  // The emulation's overhead is its passes over A, B and C. Per multiplication that is 1/m + 1/n + 1/k, as in a cube
  // whose side is the harmonic mean. The 3 is a little larger, lest a cube be rounded down to the next smaller entry.
  double inverses = 0;
  for (const Index extent : {call.c.rows, call.c.columns, call.a.columns}) inverses += 1 / static_cast<double>(extent);
  const auto larger = measured->second.upper_bound(static_cast<Index>(3.000001 / inverses));
  return larger == measured->second.begin() ? Allowance() : std::prev(larger)->second;
}

}  // namespace xs::ozaki
