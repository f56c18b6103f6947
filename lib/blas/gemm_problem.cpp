// The classes and shapes by which GEMM is tuned.
#include "blas/gemm.hpp"
#include "blas/matrix.hpp"

namespace xs::blas {

// The usual tiles have sides of 128, 64 and 32 on a GPU, and up to 384 on a CPU. The largest is taken that still gives
// every compute unit work.
SizeClass size_class(const DeviceInfo& device, ElementType type, const GemmShape& shape, bool is_triangle) {
  const Index m = shape[0], n = shape[1], k = shape[2], units = device.compute_units;
  const auto tiles = [&](Index edge) { return ceil_div(m, edge) * ceil_div(n, edge); };
  if (std::min(m, n) <= 32) return SizeClass::small;
  if (device.kind == DeviceKind::cpu)
    return std::min(m, n) >= 192 && tiles(384) >= 2 * units ? SizeClass::large : SizeClass::medium;
  // A wave is one large tile on each compute unit. A complex tile is half as wide, and a triangle has half as many.
  // Large tiles gain less than a fifth, so they need waves that are four fifths full, and a k that hides their start.
  const Index halves = is_triangle ? 1 : 2, per_square = parts_of(type);
  const Index waves = ceil_div(tiles(128) * per_square * halves, 2 * units);
  const double filled = static_cast<double>(m * n) * static_cast<double>(per_square * halves) /
                        (2.0 * 128 * 128 * static_cast<double>(waves * units));
  if (k >= 256 && filled >= 0.8) return SizeClass::large;
  // Split-K makes several work-groups of a tile where k is long.
  return tiles(64) * std::max<Index>(1, k / 512) >= units ? SizeClass::medium : SizeClass::small;
}

Gemm::Problem of_class(const DeviceInfo& device, const Gemm::Problem& problem) {
  if (problem.shape == GemmShape()) return problem;
  return {problem.type, size_class(device, problem.type, problem.shape), problem.form};
}

std::string Gemm::describe(const Problem& problem) {
  const auto [m, n, k] = problem.shape;
  return m == 0 ? std::string(name_of(problem.size)) : formatted("{}x{}x{}", m, n, k);
}

std::optional<Gemm::Problem> Gemm::parse(ElementType type, std::string_view text) {
  for (const SizeClass size : kSizeClasses) {
    if (name_of(size) == text) return Problem{type, size};
  }
  Problem problem{type};
  for (std::string_view rest = text; Index & extent : problem.shape) {
    const std::string_view word = rest.substr(0, rest.find('x'));
    extent = parse_int(word).value_or(0);
    rest.remove_prefix(std::min(rest.size(), word.size() + 1));
  }
  // One row or column goes to gemv.
  const auto [m, n, k] = problem.shape;
  return m > 1 && n > 1 && k > 0 && describe(problem) == text ? std::optional(problem) : std::nullopt;
}

std::vector<Choice> Gemm::nearest(const DeviceInfo& device, const Problem& problem, const Variant<Gemm>& best,
                                  const std::vector<ParameterSource>& sources) {
  if (problem.shape == GemmShape()) return {};
  return tuned_choices<Gemm>(device, of_class(device, problem), best, true, sources);
}

TunedShapes tuned_shapes(const DeviceInfo& device) {
  TunedShapes shapes;
  for (const ParameterSource& source : parameter_sources()) {
    for (const ElementType type : kElementTypes) {
      for (const ParameterEntry* entry : source.find_by_start(device, Gemm::kName, name_of(type))) {
        const auto problem = Gemm::parse(type, entry->problem);
        if (problem && problem->shape != GemmShape()) shapes.emplace(type, problem->shape);
      }
    }
  }
  return shapes;
}

}  // namespace xs::blas
