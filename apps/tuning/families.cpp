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

std::string validate_entry(const ParameterEntry& entry) {
  if (entry.family == blas::kGemmFamily) return blas::validate_gemm_entry(entry);
  if (entry.family == ozaki::kFamily) return ozaki::validate_entry(entry);
  return entry.family == smm::kFamily ? smm::validate_entry(entry) : validate_family(entry);
}

}  // namespace xs::apps
