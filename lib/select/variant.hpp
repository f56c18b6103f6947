// What a kernel family tells the selector. A family F is a struct with:
//
//   kName                  "smm"
//   Problem                what one compiled program can do. It is ordered, and its `type`, if any, is an ElementType
//   Recipe                 `source`, and whatever else a launch must know of the parameters
//   Plan                   the kernels, made from (const Selected<F>&, const cl::Program&)
//   variants()             the table, best first
//   describe(problem)      without the type: "23x23x23"
//   check(stream, plan)    solves a small case with a known answer. Returns what is wrong, or nothing
//
// and, if it takes tuned parameters:
//
//   parse(type, text)      the reverse of describe()
//   kProblemExample        for messages
//   nearest(...)           optional: the parameters of a like problem, as in smm/stacks.hpp
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/device/device_info.hpp"
#include "select/parameters.hpp"
#include "support/text.hpp"

namespace xs {

class Device;

struct Support {
  // Whether the variant is meant for the device. One that is not runs only when it is forced, or as a last resort.
  bool is_preferred = false;
  std::string unsupported_reason{};  // empty if it can run
};

inline Support unsupported(std::string reason) { return {false, std::move(reason)}; }

template <class Problem>
Support for_cpus(const DeviceInfo& device, const Problem& /*problem*/) {
  return {device.kind == DeviceKind::cpu};
}

template <class Problem>
Support for_gpus(const DeviceInfo& device, const Problem& /*problem*/) {
  return {device.kind != DeviceKind::cpu};
}

// One way to compute a family's problems: a row of its table. One without parameters ends after `recipe`.
template <class F>
struct Variant {
  using Problem = typename F::Problem;
  using Predicate = bool (*)(const DeviceInfo&, const Problem&, const Parameters&);

  std::string_view name;
  Support (*support)(const DeviceInfo&, const Problem&);
  typename F::Recipe (*recipe)(const DeviceInfo&, const Problem&, const Parameters&);
  ParameterSpace (*space)(const DeviceInfo&, const Problem&) = [](auto&, auto&) { return ParameterSpace(); };
  Parameters (*defaults)(const DeviceInfo&, const Problem&) = [](auto&, auto&) { return Parameters(); };
  // False for a combination that is valid, but that a search need not try.
  Predicate is_worth_tuning = [](auto&, auto&, auto&) { return true; };
  // False if it needs more of some resource than the device is known to have.
  Predicate fits = [](auto&, auto&, auto&) { return true; };
  // The one parameter that shapes only the launch, so that changing it compiles nothing.
  std::string_view launch_parameter{};
};

template <class F>
using Variants = std::span<const Variant<F>>;

template <class F>
concept Tunable = requires {
  F::parse;
};

// What a Plan is made from.
template <class F>
struct Selected {
  Device& device;
  typename F::Problem problem;
  const Variant<F>& variant;
  Choice choice;
  typename F::Recipe recipe;
};

// Null if there is none of that name.
template <class F>
const Variant<F>* find_variant(std::string_view name) {
  const auto found = std::ranges::find(F::variants(), name, &Variant<F>::name);
  return found == F::variants().end() ? nullptr : &*found;
}

template <class F>
std::vector<std::string> variant_names() {
  std::vector<std::string> names;
  for (const Variant<F>& variant : F::variants()) names.emplace_back(variant.name);
  return names;
}

// Why the variant of that name cannot run the problem on the device; empty if it can.
template <class F>
std::string unsupported_reason(std::string_view name, const DeviceInfo& device, const typename F::Problem& problem) {
  const Variant<F>* variant = find_variant<F>(name);
  return variant != nullptr ? variant->support(device, problem).unsupported_reason
                            : "the variants are " + joined(variant_names<F>(), ", ");
}

// Those that can run, in the order in which to try them.
template <class F>
std::vector<const Variant<F>*> rank_variants(const DeviceInfo& device, const typename F::Problem& problem,
                                             std::string_view forced) {
  std::vector<const Variant<F>*> ranked;
  for (const Variant<F>& variant : F::variants()) {
    if (variant.support(device, problem).unsupported_reason.empty()) ranked.push_back(&variant);
  }
  std::stable_partition(ranked.begin(), ranked.end(),
                        [&](const auto* one) { return one->support(device, problem).is_preferred; });
  std::stable_partition(ranked.begin(), ranked.end(), [&](const auto* one) { return one->name == forced; });
  return ranked;
}

// It has every feature. For judging a parameter entry that may be meant for another device than any of ours.
inline DeviceInfo reference_device() {
  DeviceInfo reference;
  reference.nvidia_sm = 90;
  reference.has_fp64 = reference.has_int64_atomics = true;
  reference.vector_bytes = 64;
  reference.largest_group = 1024;
  reference.local_memory = reference.static_local_memory = std::size_t{1} << 20U;
  return reference;
}

}  // namespace xs
