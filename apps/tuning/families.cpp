#include "blas/gemm.hpp"
#include "ozaki/crossover.hpp"
#include "smm/stacks.hpp"
#include "tuning/family.hpp"

namespace xs::apps {
namespace {

Family family_of(const Target& target) {
  return target.family == std::string(blas::Gemm::kName) ? gemm_family() : smm_family();
}

}  // namespace

Family all_families() {
  return {[](const DeviceInfo& device, const Target& target) { return family_of(target).describe(device, target); },
          [](Device& device, const Target& target) { return family_of(target).open(device, target); }};
}

std::string validate_entry(const ParameterEntry& entry) {
  if (entry.family == std::string(blas::Gemm::kName)) return validate_entry<blas::Gemm>(entry);
  if (entry.family == ozaki::Products::kName) return ozaki::validate_entry(entry);
  return entry.family == std::string(smm::Stacks::kName) ? validate_entry<smm::Stacks>(entry)
                                                         : formatted("there is no family '{}'", entry.family);
}

}  // namespace xs::apps
