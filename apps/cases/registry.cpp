#include "cases/registry.hpp"

#include <algorithm>

#include "cases/emulation_case.hpp"
#include "cases/family.hpp"
#include "cases/gemm_case.hpp"
#include "cases/grid_case.hpp"
#include "cases/helper_case.hpp"
#include "cases/norms_case.hpp"
#include "cases/stack_case.hpp"
#include "cases/transpose_case.hpp"
#include "dense/crossover.hpp"
#include "io/text_lines.hpp"

#ifdef XS_HAS_LAYERS
#include "cases/eigen_case.hpp"
#include "cases/known_answer_case.hpp"
#include "cases/reduce_case.hpp"
#include "compat/gspar/patterns/maps.hpp"
#include "compat/gspar/prelude.hpp"
#endif

namespace xs::apps {

#ifdef XS_HAS_LAYERS
using gspar::Functions;
using MapCase = KnownAnswerCase<patterns::Maps, patterns::Maps::Problem{}>;
using Prelude = gspar::Preludes::Problem;
using PreludeCase = KnownAnswerCase<gspar::Preludes, Prelude{Functions::blocks}, Prelude{Functions::atomics},
                                    Prelude{Functions::float_functions}>;
#endif

std::deque<Family>& families() {
  static std::deque<Family> all = {
      make_family<smm::Stacks, StackCase>(),    make_family<smm::Transposes, TransposeCase>(),
      make_family<smm::Norms, NormsCase>(),     make_family<blas::Gemm, GemmCase>(),
      make_family<blas::Helpers, HelperCase>(), make_family<ozaki::Products, EmulationCase>(),
      make_family<grid::Gaussians, GridCase>(),
#ifdef XS_HAS_LAYERS
      make_family<eigen::Solver, EigenCase>(),  make_family<patterns::Reductions, ReduceCase>(),
      make_family<patterns::Maps, MapCase>(),   make_family<gspar::Preludes, PreludeCase>(),
#endif
  };
  return all;
}

void Family::require_variant(const std::string& forced, const DeviceInfo& device, ElementType type) const {
  const std::string reason = forced.empty() ? "" : unsupported_reason(forced, device, type);
  if (!reason.empty()) refuse("variant '{}' cannot run on {}: {}", excerpt(forced), device.name, reason);
}

const Family& family_named(std::string_view name) {
  const auto found = std::ranges::find(families(), name, &Family::name);
  if (found == families().end()) refuse("there is no family '{}'", name);
  return *found;
}

const Tuning& tuning_of(const Target& target) {
  const Family& family = family_named(target.family);
  if (!family.tuning) refuse("the family '{}' has nothing to tune", family.name);
  return *family.tuning;
}

std::string validate_entry(const ParameterEntry& entry) {
  if (entry.family == dense::kOffloadFamily) return dense::validate_entry(entry);
  const auto found = std::ranges::find(families(), entry.family, &Family::name);
  if (found == families().end()) return formatted("there is no family '{}'", entry.family);
  return found->validate_entry != nullptr ? found->validate_entry(entry)
                                          : formatted("the family '{}' takes no parameters", entry.family);
}

}  // namespace xs::apps
