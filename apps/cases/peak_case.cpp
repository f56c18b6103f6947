#include "cases/peak_case.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace xs::apps {
namespace {

constexpr int kWarp = 32, kGpuSteps = 2000;

PeakKernel kernel_on(const DeviceInfo& device, std::string name, ElementType type) {
  const bool is_cpu = device.kind == DeviceKind::cpu;
  PeakKernel peak{std::move(name),
                  type,
                  {"the peak-rate kernel", "", ""},
                  {static_cast<std::size_t>(device.compute_units) * 16,
                   is_cpu ? 1 : std::min<std::size_t>(128, device.largest_group)},
                  is_cpu ? 50000 : kGpuSteps};
  peak.source.add({"common/elements.cl"}).define("REAL_BITS", 8L * real_bytes(type)).define("PARTS", 1);
  return peak;
}

PeakKernel multiply_add(const DeviceInfo& device, ElementType type) {
  constexpr int kChains = 12;  // independent sums in each work-item, which hide the latency of a multiply-add
  const auto native = static_cast<unsigned>(std::clamp(device.vector_bytes / real_bytes(type), 1, 16));
  const int lanes = device.kind == DeviceKind::cpu ? static_cast<int>(std::bit_floor(native)) : 1;
  PeakKernel peak = kernel_on(device, is_double(type) ? "FP64 vector" : "FP32 vector", type);
  peak.source.add({"apps/peak.cl"}).define("LANES", lanes).define("CHAINS", kChains);
  peak.operations_per_step = 2 * lanes * kChains;
  peak.results_per_item = lanes;
  // A chain is a geometric series.
  peak.expected = [type, steps = peak.steps](int item) {
    const auto rounded = [&](double value) { return is_double(type) ? value : double{static_cast<float>(value)}; };
    const double gap = 1 - rounded(1 - double{1e-6F} * (1 + item)), addend = rounded(double{1e-3F} * steps);
    const double decay = -std::expm1(steps * std::log1p(-gap));
    return kChains * ((kChains - 1) / 2.0 * (1 - decay) + addend * decay / gap);
  };
  return peak;
}

// A step is a product of 32 x 16 x 4 (4 x 2 tiles of 8 x 8), shared by a warp. smm/tensor_tile.cl shows who holds what.
PeakKernel fp64_matrix(const DeviceInfo& device) {
  constexpr int kTileM = 4, kTileN = 2, kDepth = 4;
  PeakKernel peak = kernel_on(device, "FP64 matrix", ElementType::real8);
  peak.source.add_atomics(device).add({"smm/tensor_tile.cl", "apps/peak_tensor.cl"}).define("DEPTH", 1);
  peak.source.define("MMA_ROWS", device.nvidia_sm >= 90 ? 16 : 8)
      .define("TILE_M", kTileM)
      .define("TILE_N", kTileN)
      .define("GROUP", 128);
  peak.operations_per_step = 2 * (kTileM * 8) * (kTileN * 8) * kDepth / kWarp;
  peak.expected = [](int item) {
    const int row = item % kWarp / kDepth, first_column = 2 * (item % kDepth);
    double total = 0;
    for (int k = 0; k < kDepth; ++k) {
      double a = 0, b = 0;
      for (int i = 0; i < kTileM; ++i) a += 1.0 / (3 + i + kDepth * row + k);
      for (int j = 0; j < kTileN; ++j) {
        for (const int column : {first_column, first_column + 1}) b += 1.0 / (7 + j + kDepth * column + k);
      }
      total += a * b;
    }
    return kGpuSteps * total;
  };
  return peak;
}

PeakKernel narrow_matrix(const DeviceInfo& device, int element_bytes) {
  constexpr int kChains = 8, kSums = 4 * kChains;
  const int depth = 32 / element_bytes;
  PeakKernel peak = kernel_on(device, element_bytes == 1 ? "INT8 matrix" : "BF16 matrix", ElementType::real4);
  peak.source.add({"apps/peak_mma.cl"}).define("ELEMENT_BYTES", element_bytes).define("CHAINS", kChains);
  peak.operations_per_step = kChains * 2 * 16 * 8 * depth / kWarp;
  // Half of a work-item's sums are in a column of ones, and half in a column of twos.
  peak.expected = [depth](int item) {
    const int row = item % kWarp / 4;
    return kSums * ((kSums - 1) / 2.0 + 1.5 * (1 + row % 3) * depth * kGpuSteps);
  };
  return peak;
}

std::size_t items_of(const PeakKernel& peak) { return peak.grid.groups * peak.grid.group_size; }

}  // namespace

std::vector<PeakKernel> peak_kernels(const DeviceInfo& device, ElementType type) {
  std::vector<PeakKernel> all = {multiply_add(device, is_double(type) ? ElementType::real8 : ElementType::real4)};
  if (is_double(type) && has_fp64_tensor_cores(device)) all.push_back(fp64_matrix(device));
  return all;
}

std::vector<PeakKernel> all_peak_kernels(const DeviceInfo& device) {
  std::vector<PeakKernel> all;
  if (device.has_fp64) all = peak_kernels(device, ElementType::real8);
  all.push_back(multiply_add(device, ElementType::real4));
  if (device.nvidia_sm >= 80) all.insert(all.end(), {narrow_matrix(device, 2), narrow_matrix(device, 1)});
  return all;
}

PeakCase::PeakCase(Stream& stream, PeakKernel peak)
    : Case(stream,
           {"peak", "", peak.name, 0, static_cast<double>(items_of(peak)) * peak.steps * peak.operations_per_step}),
      peak_(std::move(peak)),
      results_(stream, peak_.type,
               std::vector<double>(items_of(peak_) * static_cast<std::size_t>(peak_.results_per_item))),
      kernel_(stream.device().programs().get(peak_.source), "peak", peak_.source.label) {}

void PeakCase::run() {
  kernel_.launch(stream_, peak_.grid, nullptr, Array(results_.view(), size_of(peak_.type)), peak_.steps);
}

Check PeakCase::check() {
  results_.poison(stream_);
  run();
  std::vector<double> of_group, expected;
  for (int item = 0; std::cmp_less(item, peak_.grid.group_size); ++item)
    of_group.insert(of_group.end(), static_cast<std::size_t>(peak_.results_per_item), peak_.expected(item));
  for (std::size_t group = 0; group < peak_.grid.groups; ++group)
    expected.insert(expected.end(), of_group.begin(), of_group.end());
  const double error = relative_error(results_.download(stream_), expected);
  // A step rounds up to four times, and these errors may all have one sign.
  return {error, error <= 4 * peak_.steps * unit_roundoff(peak_.type)};
}

}  // namespace xs::apps
