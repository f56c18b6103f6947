#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/device/device_info.hpp"
#include "select/parameters.hpp"

namespace xs {

// One way to compute a kernel family's problems.
template <class Problem>
class Variant {
 public:
  virtual ~Variant() = default;

  [[nodiscard]] virtual std::string_view name() const = 0;
  // Why the device cannot run this variant; empty if it can.
  [[nodiscard]] virtual std::string unsupported_reason(const DeviceInfo& device, const Problem& problem) const = 0;
  // Whether it is meant for the device. One that is not runs only when forced, or as a last resort.
  [[nodiscard]] virtual bool is_preferred(const DeviceInfo& device) const = 0;
  [[nodiscard]] virtual ParameterSpace space(const DeviceInfo& device, const Problem& problem) const = 0;
  [[nodiscard]] virtual Parameters defaults(const DeviceInfo& device, const Problem& problem) const = 0;
  // False if the parameters need more of some resource than the device is known to have.
  [[nodiscard]] virtual bool fits(const DeviceInfo& /*device*/, const Problem& /*problem*/,
                                  const Parameters& /*parameters*/) const {
    return true;
  }
  // The one parameter that shapes only the launch, so that changing it compiles nothing.
  [[nodiscard]] virtual std::string_view launch_parameter() const = 0;
  // False for a combination that is valid, but that a search need not try.
  [[nodiscard]] virtual bool is_promising(const DeviceInfo& device, const Problem& problem,
                                          const Parameters& parameters) const = 0;
};

// For judging a parameter entry that may be meant for another device than any of ours.
inline DeviceInfo reference_device() {
  DeviceInfo reference;
  reference.nvidia_sm = 90;
  reference.has_fp64 = reference.has_int64_atomics = true;
  reference.vector_bytes = 64;
  reference.largest_group = 1024;
  reference.local_memory = reference.static_local_memory = std::size_t{1} << 20U;
  return reference;
}

// Those of `family` (listed best first) that can run, in the order in which to try them.
template <class FamilyVariant, class Problem>
std::vector<const FamilyVariant*> rank_variants(std::span<const FamilyVariant* const> family, const DeviceInfo& device,
                                                const Problem& problem, std::string_view forced) {
  std::vector<const FamilyVariant*> ranked;
  for (const FamilyVariant* variant : family) {
    if (variant->unsupported_reason(device, problem).empty()) ranked.push_back(variant);
  }
  std::stable_partition(ranked.begin(), ranked.end(),
                        [&](const auto* variant) { return variant->is_preferred(device); });
  std::stable_partition(ranked.begin(), ranked.end(), [&](const auto* variant) { return variant->name() == forced; });
  return ranked;
}

}  // namespace xs
