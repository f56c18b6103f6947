#include "blas/kernels.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/settings.hpp"
#include "support/log.hpp"

namespace xs::blas {

Kernels::Kernels(Device& device) : Kernels(device, gemm_variants(), settings().variant) {
  warn_of_unknown_problems(kGemmFamily, validate_gemm_problem);
}

Kernels::Kernels(Device& device, GemmVariants variants, std::string forced)
    : device_(device),
      variants_(variants),
      forced_(std::move(forced)),
      has_cpu_helpers_(takes_cpu_kernels(device.info(), forced_)) {}

template <class Key, class T, class Build>
T& Kernels::built_once(std::map<Key, Slot<T>>& slots, const Key& key, const Build& build) {
  std::unique_lock table_lock(mutex_);
  Slot<T>& slot = slots[key];
  table_lock.unlock();
  const std::lock_guard lock(slot.mutex);
  if (!slot.built) slot.built = build();
  return *slot.built;
}

GemmKernel& Kernels::gemm(GemmProblem problem, OperandForm form) {
  if (pinned_) problem.size = pinned_->first;
  const auto needs_form = [&](const GemmVariant* variant) {
    return variant->depends_on_form() && device_.info().nvidia_sm > 0;
  };
  if (std::none_of(variants_.begin(), variants_.end(), needs_form)) form = {};
  return built_once(gemms_, std::pair(problem, form), [&] {
    return pinned_ ? build_gemm(device_, problem, pinned_->second, form) : choose_gemm(problem, form);
  });
}

std::unique_ptr<GemmKernel> Kernels::choose_gemm(const GemmProblem& problem, const OperandForm& form) {
  const std::vector<GemmCandidate> candidates = gemm_candidates(variants_, device_.info(), problem, forced_);
  if (!forced_.empty() && !candidates.empty() && candidates.front().choice.variant != forced_) {
    warn_once(formatted("LIBXSTREAM_VARIANT={} is ignored for gemm {}: no such variant runs it on {}", forced_,
                        name_of(problem.type), device_.info().name));
  }
  return build_first(candidates, device_.info(), formatted("gemm {} {}", name_of(problem.type), name_of(problem.size)),
                     [&](const GemmCandidate& candidate) { return build_gemm(device_, problem, candidate, form); });
}

HelperShape Kernels::shape(ElementType type) const {
  if (has_cpu_helpers_) return {1, 1024, 4, 32, 8};
  const int each = type == ElementType::real4 ? 8 : 4;
  return {256, each, each, 128, !is_complex(type) ? 8 : 4};
}

Kernel& Kernels::helper(Helper helper, ElementType type) {
  return built_once(helpers_, std::pair(helper, type), [&] {
    const char* name = std::array{"combine", "mirror", "gemv", "triangular"}.at(static_cast<std::size_t>(helper));
    const HelperShape division = shape(type);
    ProgramSource source = begin_source(type, formatted("{} {}", name, name_of(type)));
    source.define("GROUP", division.group).define("EACH", division.each).define("BATCH", division.batch);
    source.define("ORDER", division.order).define("WIDTH", division.width);
    // A CPU hides latency by itself, and its compiler takes long over unrolled loops.
    const bool is_cpu = device_.info().kind == DeviceKind::cpu;
    source.define("AHEAD", is_cpu ? 2 : 8).define("TERMS_AT_ONCE", is_cpu ? 1 : 32 / division.batch);
    if (helper == Helper::combine || helper == Helper::mirror) {
      source.add({"blas/combine.cl"});
    } else {
      source.add(
          {formatted("blas/{}.cl", name), formatted("blas/{}_{}.cl", name, has_cpu_helpers_ ? "cpu" : "portable")});
    }
    return std::make_unique<Kernel>(device_.programs().get(source), name, source.label);
  });
}

}  // namespace xs::blas
