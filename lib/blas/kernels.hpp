#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>

#include "blas/gemm_variant.hpp"
#include "runtime/device/device.hpp"
#include "runtime/program/kernel.hpp"

namespace xs::blas {

struct GemmKernel {
  Kernel kernel;
  Tiling tiling;
  Choice choice;
};

// Builds the candidate and solves a small case with it. Throws Status::build if either fails.
std::unique_ptr<GemmKernel> build_gemm(Device& device, const GemmProblem& problem, const GemmCandidate& candidate,
                                       const OperandForm& form);

enum class Helper { combine, mirror, gemv, triangular };

// How the helpers divide their work. The kernels in kernels/blas/ say what each number means.
struct HelperShape {
  int group, each, batch;  // combine, mirror; gemv has the same group
  int order, width;        // triangular
};

// One device's kernels, each built on first use. When a variant of GEMM fails, the next takes over with a warning.
class Kernels {
 public:
  explicit Kernels(Device& device);
  Kernels(Device& device, GemmVariants variants, std::string forced);

  // From now on every product runs as this one candidate.
  void pin(SizeClass size, GemmCandidate candidate) { pinned_.emplace(size, std::move(candidate)); }

  GemmKernel& gemm(GemmProblem problem, OperandForm form);
  Kernel& helper(Helper helper, ElementType type);
  [[nodiscard]] bool has_cpu_helpers() const { return has_cpu_helpers_; }
  [[nodiscard]] HelperShape shape(ElementType type) const;

 private:
  template <class T>
  struct Slot {
    std::mutex mutex;
    std::unique_ptr<T> built;
  };

  template <class Key, class T, class Build>
  T& built_once(std::map<Key, Slot<T>>& slots, const Key& key, const Build& build);
  std::unique_ptr<GemmKernel> choose_gemm(const GemmProblem& problem, const OperandForm& form);

  Device& device_;
  GemmVariants variants_;
  std::string forced_;
  bool has_cpu_helpers_;
  std::optional<std::pair<SizeClass, GemmCandidate>> pinned_;
  std::mutex mutex_;
  std::map<std::pair<GemmProblem, OperandForm>, Slot<GemmKernel>> gemms_;
  std::map<std::pair<Helper, ElementType>, Slot<Kernel>> helpers_;
};

}  // namespace xs::blas
