#include <algorithm>

#include "blas/gemm_variant.hpp"
#include "support/format.hpp"

namespace xs::blas {
namespace {

template <class T>
T by_size(const GemmProblem& problem, const T& large, const T& medium, const T& small) {
  if (problem.size == SizeClass::large) return large;
  return problem.size == SizeClass::medium ? medium : small;
}

int bytes_of(const GemmProblem& problem) { return static_cast<int>(size_of(problem.type)); }

// A work-group of warps_m by warps_n teams of 8 by 4 work-items, each with each_m by each_n sums.
class GpuVariant : public GemmVariant {
 public:
  [[nodiscard]] bool is_preferred(const DeviceInfo& device) const override { return device.kind != DeviceKind::cpu; }
  [[nodiscard]] Tiling tiling(const Parameters& p) const final {
    return {8 * p.at("warps_m") * p.at("each_m"), 4 * p.at("warps_n") * p.at("each_n"),
            32 * p.at("warps_m") * p.at("warps_n")};
  }

 protected:
  struct Division {
    int warps_m, warps_n, each_m, each_n, depth;

    [[nodiscard]] Parameters with(Parameters more) const {
      return completed(
          std::move(more),
          {{"warps_m", warps_m}, {"warps_n", warps_n}, {"each_m", each_m}, {"each_n", each_n}, {"depth", depth}});
    }
  };

  static ParameterSpace divisions_with(ParameterSpace more) {
    more.insert({{"warps_m", {1, 2, 4}},
                 {"warps_n", {1, 2, 4, 8}},
                 {"each_m", {2, 4, 8, 16}},
                 {"each_n", {2, 4, 8, 16}},
                 {"depth", {8, 16, 32}}});
    return more;
  }

  [[nodiscard]] std::size_t stage_bytes(const GemmProblem& problem, const Parameters& p, int padding) const {
    const Tiling tile = tiling(p);
    return static_cast<std::size_t>((tile.rows + tile.columns + 8) * (p.at("depth") + padding)) * size_of(problem.type);
  }

  // The tile belongs to the class, and the sums fit the registers.
  [[nodiscard]] bool divides_well(const DeviceInfo& device, const GemmProblem& problem, const Parameters& p) const {
    const Tiling tile = tiling(p);
    const int area = tile.rows * tile.columns * parts_of(problem.type), longer = std::max(tile.rows, tile.columns);
    const int registers = p.at("each_m") * p.at("each_n") * bytes_of(problem) / 4;
    const bool is_of_class = by_size(problem, area >= 4096 && registers >= 32,
                                     area >= 2048 && area <= 8192 && registers >= 16, longer == 32);
    return is_of_class && longer <= 2 * std::min(tile.rows, tile.columns) && registers <= 128 && tile.group >= 64 &&
           registers * tile.group <= 32768 && tile.group <= 512 &&
           static_cast<std::size_t>(tile.group) <= device.largest_group && p.at("each_m") * 4 >= p.at("each_n") &&
           p.at("each_n") * 2 >= p.at("each_m");
  }
};

// The two variants over kernels/blas/gemm_async.cl.
class NvidiaVariant : public GpuVariant {
 public:
  [[nodiscard]] bool depends_on_form() const final { return true; }

  // The first of these that fits the local memory: the class's own division, that with shorter stages, and the same
  // for each smaller class.
  [[nodiscard]] Parameters defaults(const DeviceInfo& device, const GemmProblem& problem) const final {
    Parameters chosen;
    for (const SizeClass size : kSizeClasses) {
      if (size < problem.size) continue;
      chosen = preferred({problem.type, size});
      if (fits(device, problem, chosen)) break;
      chosen["depth"] = 8;
      if (fits(device, problem, chosen)) break;
    }
    return chosen;
  }

 protected:
  [[nodiscard]] virtual Parameters preferred(const GemmProblem& problem) const = 0;
  // Columns by which a stage is padded.
  [[nodiscard]] virtual int padding() const = 0;

  [[nodiscard]] bool fits(const DeviceInfo& device, const GemmProblem& problem, const Parameters& p) const final {
    return stage_bytes(problem, p, padding()) * static_cast<std::size_t>(p.at("stages")) <= device.static_local_memory;
  }
  static void add_pipeline(ProgramSource& source, std::string_view sums, const OperandForm& form) {
    source.add({"blas/gemm_gpu.cl", sums, "blas/gemm_async.cl"});
    source.define("A_BY_ROWS", form.a_by_rows).define("B_BY_ROWS", form.b_by_rows);
    source.define("CONJUGATES_A", form.conjugates_a).define("IS_ALIGNED", form.is_aligned);
  }
};

class TensorVariant final : public NvidiaVariant {
 public:
  [[nodiscard]] std::string_view name() const override { return "tensor"; }
  [[nodiscard]] std::string unsupported_reason(const DeviceInfo& device, const GemmProblem& problem) const override {
    if (device.nvidia_sm < 80) return "it needs an NVIDIA GPU of sm_80 or later";
    return is_double(problem.type) ? "" : "its GEMM is for FP64 only";
  }
  [[nodiscard]] bool is_preferred(const DeviceInfo& device) const override { return has_fp64_tensor_cores(device); }
  [[nodiscard]] ParameterSpace space(const DeviceInfo& device, const GemmProblem& /*problem*/) const override {
    // At least two accumulators, as kernels/blas/gemm_tensor.cl demands.
    return divisions_with({{"each_n", {4, 8, 16}},
                           {"stages", {2, 3, 4, 5}},
                           {"mma_depth", device.nvidia_sm >= 90 ? std::vector{4, 8} : std::vector{4}}});
  }
  [[nodiscard]] Parameters preferred(const GemmProblem& problem) const override {
    const Division division = !is_complex(problem.type)
                                  ? by_size<Division>(problem, {2, 4, 8, 8, 16}, {2, 2, 4, 8, 16}, {2, 2, 2, 4, 16})
                                  : by_size<Division>(problem, {2, 4, 4, 8, 8}, {2, 2, 4, 4, 8}, {2, 2, 2, 4, 16});
    return division.with({{"stages", 3}, {"mma_depth", 4}});
  }
  [[nodiscard]] bool is_promising(const DeviceInfo& device, const GemmProblem& problem,
                                  const Parameters& p) const override {
    return divides_well(device, problem, p) && p.at("depth") >= 2 * p.at("mma_depth") && fits(device, problem, p);
  }

 private:
  [[nodiscard]] int padding() const override { return 4; }
  void add_kernel(ProgramSource& source, const DeviceInfo& device, const OperandForm& form) const override {
    add_pipeline(source.define("NVIDIA_SM", device.nvidia_sm), "blas/gemm_tensor.cl", form);
  }
};

class AsyncVariant final : public NvidiaVariant {
 public:
  [[nodiscard]] std::string_view name() const override { return "async"; }
  [[nodiscard]] std::string unsupported_reason(const DeviceInfo& device,
                                               const GemmProblem& /*problem*/) const override {
    return device.nvidia_sm >= 80 ? "" : "it needs NVIDIA's asynchronous copies (sm_80 or later)";
  }
  [[nodiscard]] ParameterSpace space(const DeviceInfo& /*device*/, const GemmProblem& /*problem*/) const override {
    return divisions_with({{"stages", {2, 3, 4, 5}}});
  }
  [[nodiscard]] Parameters preferred(const GemmProblem& problem) const override {
    const Division small{2, 2, 2, 4, 16};
    Division division = by_size<Division>(problem, {2, 2, 4, 8, 8}, {2, 2, 4, 4, 8}, small);
    if (bytes_of(problem) == 8) division = by_size<Division>(problem, {1, 4, 8, 4, 8}, {1, 4, 8, 4, 8}, small);
    if (bytes_of(problem) == 4) division = by_size<Division>(problem, {1, 4, 8, 8, 16}, {2, 2, 4, 8, 16}, small);
    return division.with({{"stages", 3}});
  }
  [[nodiscard]] bool is_promising(const DeviceInfo& device, const GemmProblem& problem,
                                  const Parameters& p) const override {
    // A longer loop overflows the instruction cache.
    const int instructions = p.at("each_m") * p.at("each_n") * p.at("depth") * (is_complex(problem.type) ? 4 : 1);
    return divides_well(device, problem, p) && instructions <= 2048 && fits(device, problem, p);
  }

 private:
  [[nodiscard]] int padding() const override { return 0; }
  void add_kernel(ProgramSource& source, const DeviceInfo& /*device*/, const OperandForm& form) const override {
    add_pipeline(source, "blas/gemm_fma.cl", form);
  }
};

class PortableVariant final : public GpuVariant {
 public:
  [[nodiscard]] std::string_view name() const override { return "portable"; }
  [[nodiscard]] std::string unsupported_reason(const DeviceInfo& /*device*/,
                                               const GemmProblem& /*problem*/) const override {
    return "";
  }
  [[nodiscard]] ParameterSpace space(const DeviceInfo& /*device*/, const GemmProblem& /*problem*/) const override {
    return divisions_with({{"unrolling", {1, 4, 8}}});
  }
  [[nodiscard]] Parameters defaults(const DeviceInfo& device, const GemmProblem& problem) const override {
    const Division small{2, 2, 2, 4, 8};
    Division division = by_size<Division>(problem, {2, 4, 4, 4, 8}, {2, 2, 4, 4, 8}, small);
    if (bytes_of(problem) == 8) division = by_size<Division>(problem, {2, 4, 8, 4, 8}, {2, 4, 4, 4, 8}, small);
    if (bytes_of(problem) == 4) division = by_size<Division>(problem, {2, 4, 8, 8, 8}, {2, 2, 4, 8, 8}, small);
    if (bytes_of(problem) == 16 && device.local_memory <= 32768) division = small;
    return division.with({{"unrolling", is_preferred(device) ? 8 : 1}});
  }
  [[nodiscard]] bool is_promising(const DeviceInfo& device, const GemmProblem& problem,
                                  const Parameters& p) const override {
    return divides_well(device, problem, p) && 2 * stage_bytes(problem, p, 0) <= device.local_memory;
  }

 private:
  void add_kernel(ProgramSource& source, const DeviceInfo& /*device*/, const OperandForm& /*form*/) const override {
    source.add({"blas/gemm_gpu.cl", "blas/gemm_fma.cl", "blas/gemm_portable.cl"});
  }
};

// Registers hold each_m vectors by each_n columns, and a tile is strips_m by strips_n of those.
class CpuVariant final : public GemmVariant {
 public:
  [[nodiscard]] std::string_view name() const override { return "cpu"; }
  [[nodiscard]] std::string unsupported_reason(const DeviceInfo& /*device*/,
                                               const GemmProblem& /*problem*/) const override {
    return "";
  }
  [[nodiscard]] bool is_preferred(const DeviceInfo& device) const override { return device.kind == DeviceKind::cpu; }
  [[nodiscard]] Tiling tiling(const Parameters& p) const override {
    return {p.at("lanes") * p.at("each_m") * p.at("strips_m"), p.at("each_n") * p.at("strips_n"), 1};
  }
  [[nodiscard]] ParameterSpace space(const DeviceInfo& /*device*/, const GemmProblem& /*problem*/) const override {
    return {{"lanes", {1, 2, 4, 8, 16}},        {"each_m", {1, 2, 3, 4}},         {"each_n", {4, 6, 8}},
            {"strips_m", {1, 2, 4, 8, 16, 32}}, {"strips_n", {4, 8, 16, 32, 64}}, {"depth", {16, 64, 128, 256}}};
  }
  [[nodiscard]] Parameters defaults(const DeviceInfo& device, const GemmProblem& problem) const override {
    const bool is_large = problem.size == SizeClass::large;
    const int each_m = (device.vector_bytes >= 64 ? 4 : 2) / parts_of(problem.type),
              strip = each_m * lanes(device, problem);
    Parameters p = {{"lanes", lanes(device, problem)},
                    {"each_m", each_m},
                    {"each_n", 6},
                    {"strips_m", std::clamp((is_large ? 256 : 64) / strip, 1, 32)},
                    {"strips_n", is_large ? 64 : 16},
                    {"depth", is_preferred(device) ? 256 : 16}};
    while (!fits(device, problem, p) && p["strips_m"] > 1) p["strips_m"] /= 2;
    if (!fits(device, problem, p)) p["depth"] = 16;
    return p;
  }
  [[nodiscard]] bool is_promising(const DeviceInfo& device, const GemmProblem& problem,
                                  const Parameters& p) const override {
    const int registers = device.vector_bytes >= 64 ? 32 : 16, parts = parts_of(problem.type);
    const int sums = p.at("each_m") * p.at("each_n") * parts;
    return p.at("lanes") == lanes(device, problem) && sums >= registers / 2 &&
           sums + p.at("each_m") * parts < registers && p.at("depth") >= 64 && fits(device, problem, p);
  }

 private:
  static int lanes(const DeviceInfo& device, const GemmProblem& problem) {
    return std::clamp(device.vector_bytes / real_bytes(problem.type), 1, 16);
  }
  [[nodiscard]] bool fits(const DeviceInfo& device, const GemmProblem& problem, const Parameters& p) const override {
    return static_cast<std::size_t>((tiling(p).rows + p.at("each_n")) * p.at("depth")) * size_of(problem.type) <=
           device.local_memory;
  }
  void add_kernel(ProgramSource& source, const DeviceInfo& /*device*/, const OperandForm& /*form*/) const override {
    source.add({"blas/gemm_cpu.cl"});
  }
};

}  // namespace

GemmVariants gemm_variants() {
  static const std::array<const GemmVariant*, 4> variants = {new TensorVariant, new AsyncVariant, new PortableVariant,
                                                             new CpuVariant};
  return variants;
}

ProgramSource begin_source(ElementType type, std::string label) {
  ProgramSource source{std::move(label), "", ""};
  source.add({"common/elements.cl", "blas/scalars.cl"});
  return source.define("REAL_BITS", 8L * real_bytes(type)).define("PARTS", parts_of(type));
}

ProgramSource GemmVariant::source(const DeviceInfo& device, const GemmProblem& problem, const Parameters& parameters,
                                  const OperandForm& form) const {
  ProgramSource source =
      begin_source(problem.type, formatted("gemm {} {} ({})", name_of(problem.type), name_of(problem.size), name()));
  const Tiling tile = tiling(parameters);
  source.add({"blas/gemm.cl"}).define("TILE_M", tile.rows).define("TILE_N", tile.columns);
  for (const auto& [name, value] : parameters) source.define(macro_for(name), value);
  add_kernel(source, device, form);
  return source;
}

}  // namespace xs::blas
