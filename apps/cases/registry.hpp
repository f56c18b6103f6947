// The kernel families as the tools see them. family.hpp makes an entry, and registry.cpp lists them.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cases/case.hpp"

namespace xs::apps {

// The candidates for one target.
struct SearchSpace {
  std::string variant;
  ParameterSpace space;
  std::string launch_parameter;
  std::function<bool(const Parameters&)> is_worth_tuning;
  Parameters defaults;
  Parameters incumbent;                  // what the library would use now
  std::vector<Parameters> neighbours{};  // the winners of similar problems
  Parameters fallback{};                 // what it would use without the user's entry, which a winner has to beat
};

// Each function throws UsageError for a target that names no problem of the family.
struct Tuning {
  // For the command `xstune FAMILY`, which a family has if it names usual problems.
  std::string subject{};
  std::vector<std::string> usual_problems{};

  SearchSpace (*search_space)(const DeviceInfo&, const Target&) = nullptr;
  // What the library would try first, given these sources.
  Choice (*choose)(const DeviceInfo&, const Target&, const std::vector<ParameterSource>&) = nullptr;
  // Also throws if the data would not fit the device.
  void (*check_target)(const DeviceInfo&, const Target&) = nullptr;
  // Into the cache on disk, without running anything.
  void (*compile)(Device&, const Target&, const Choice&) = nullptr;
  std::unique_ptr<Case> (*make_case)(Stream&, const Target&) = nullptr;
};

struct Family {
  std::string name;
  std::vector<std::string> variants;
  std::vector<ElementType> types;
  // Why the device cannot run the variant in that type; empty if it can.
  std::string (*unsupported_reason)(const std::string& variant, const DeviceInfo&, ElementType);
  // The variants that the device can run, in the order in which the library tries them.
  std::vector<std::string> (*ranked_variants)(const DeviceInfo&, ElementType);
  Cases (*self_tests)(Stream&, ElementType);
  std::string (*validate_entry)(const ParameterEntry&) = nullptr;  // null if it takes no parameters
  std::optional<Tuning> tuning{};

  // Throws UsageError if `forced` names a variant, and the device cannot run that in this type.
  void require_variant(const std::string& forced, const DeviceInfo& device, ElementType type) const;
};

// The tests append their own.
std::deque<Family>& families();

// Each throws UsageError if there is none.
const Family& family_named(std::string_view name);
const Tuning& tuning_of(const Target& target);

// Why no device at all could use the entry; empty if one could.
std::string validate_entry(const ParameterEntry& entry);

}  // namespace xs::apps
