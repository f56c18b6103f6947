#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "runtime/element_type.hpp"
#include "runtime/program/program_cache.hpp"
#include "select/candidates.hpp"

namespace xs::blas {

inline constexpr const char* kGemmFamily = "gemm";

// Products are tuned by class: large ones fill the device with the largest tiles, and small or thin ones would leave
// most of a medium tile empty.
enum class SizeClass { large, medium, small };
inline constexpr std::array kSizeClasses = {SizeClass::large, SizeClass::medium, SizeClass::small};

std::string_view name_of(SizeClass size);
std::optional<SizeClass> parse_size_class(std::string_view name);

struct GemmProblem {
  ElementType type = ElementType::real8;
  SizeClass size = SizeClass::large;
  auto operator<=>(const GemmProblem&) const = default;
};

// What some variants must know of the operands when they are compiled. kernels/blas/gemm_async.cl explains it.
struct OperandForm {
  bool a_by_rows = false, b_by_rows = false, conjugates_a = false, is_aligned = false;
  auto operator<=>(const OperandForm&) const = default;
};

struct Tiling {
  int rows = 0, columns = 0, group = 1;
};

class GemmVariant : public Variant<GemmProblem> {
 public:
  [[nodiscard]] std::string_view launch_parameter() const final { return ""; }
  [[nodiscard]] virtual bool depends_on_form() const { return false; }
  [[nodiscard]] virtual Tiling tiling(const Parameters& parameters) const = 0;
  // The kernel is "gemm", with the arguments of kernels/blas/gemm.cl.
  [[nodiscard]] ProgramSource source(const DeviceInfo& device, const GemmProblem& problem, const Parameters& parameters,
                                     const OperandForm& form) const;

 private:
  virtual void add_kernel(ProgramSource& source, const DeviceInfo& device, const OperandForm& form) const = 0;
};

using GemmVariants = std::span<const GemmVariant* const>;

// The best first.
GemmVariants gemm_variants();

// The start of every program of lib/blas.
ProgramSource begin_source(ElementType type, std::string label);

using GemmCandidate = CandidateOf<GemmVariant>;

// In the order in which to try them: tuned entries, source by source, then the defaults of every variant that can run.
std::vector<GemmCandidate> gemm_candidates(GemmVariants variants, const DeviceInfo& device, const GemmProblem& problem,
                                           std::string_view forced,
                                           const std::vector<ParameterSource>& sources = parameter_sources());

// Why the entry names no type and class; empty if it does.
std::string validate_gemm_problem(const ParameterEntry& entry);
// Why no device at all could use the entry; empty if one could.
std::string validate_gemm_entry(const ParameterEntry& entry);

}  // namespace xs::blas
