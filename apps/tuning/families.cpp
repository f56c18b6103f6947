#include "blas/gemm_variant.hpp"
#include "ozaki/crossover.hpp"
#include "smm/candidates.hpp"
#include "tuning/family.hpp"

namespace xs::apps {
namespace {

Family family_of(const Target& target) { return target.family == blas::kGemmFamily ? gemm_family() : smm_family(); }

}  // namespace

Family all_families() {
  return {[](const DeviceInfo& device, const Target& target) { return family_of(target).describe(device, target); },
          [](Device& device, const Target& target) { return family_of(target).open(device, target); }};
}

std::string entry_fault(const ParameterEntry& entry) {
  if (entry.family == blas::kGemmFamily) return blas::gemm_entry_fault(entry);
  if (entry.family == ozaki::kFamily) return ozaki::entry_fault(entry);
  return entry.family == smm::kFamily ? smm::entry_fault(entry) : family_fault(entry);
}

}  // namespace xs::apps
