// Decides, call by call, between emulation and native arithmetic.
#include "ozaki/ozaki.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "blas/blas.hpp"
#include "ozaki/crossover.hpp"
#include "ozaki/emulation.hpp"
#include "runtime/error.hpp"
#include "runtime/memory/transfer.hpp"
#include "runtime/profile/profile.hpp"
#include "runtime/settings.hpp"
#include "support/log.hpp"

namespace xs::ozaki {
namespace {

// The kernels count rows, columns and terms in `int`, and round them up.
constexpr Index kLargestExtent = Index{1} << 30U;

thread_local std::optional<Report> latest_report;

// What the sizes and the options decide, before the data is seen.
struct Strategy {
  Method method = Method::native;
  Reason reason = Reason::requested;
  int least_count = 1, most_count = 0;
  double tolerance = 0;
  Preference preference{};
  std::size_t own_bytes = 0, room = 0;  // for the Emulation itself, and for its tiles
  std::optional<Tiling> guard{};
};

Report native_because(Reason reason) { return {.reason = reason}; }

// The kernels' stores are coalesced only if C is column-major. Otherwise the whole product is transposed.
blas::Call with_column_major_c(const blas::Call& call) {
  if (call.c.row_stride == 1) return call;
  return {call.routine, call.alpha, call.b.transposed(), call.a.transposed(), call.beta, call.c.transposed()};
}

std::size_t workspace_cap(const DeviceInfo& device, const Options& options) {
  // Enough for 15 moduli at n = 8192 in one tile, which take 2.8 GiB.
  constexpr std::size_t kUsualCap = std::size_t{3584} << 20U;
  const std::size_t usual = settings().workspace.value_or(std::min(kUsualCap, device.memory / 4));
  const std::size_t cap = std::min(options.workspace > 0 ? options.workspace : usual, device.largest_allocation);
  // The pool has eight block sizes between two powers of two. Round down to one, so that the block stays within the
  // cap.
  const std::size_t step = std::max<std::size_t>(std::bit_floor(cap) / 8, 1);
  return cap / step * step;
}

// Narrows the strategy to the counts that were measured to be faster, or makes it native.
void keep_faster_counts(Device& device, const blas::Call& call, Strategy& strategy) {
  const auto allowance = device.state<Crossovers>().allowance(call);
  std::string& variant = strategy.preference.variant;
  const bool is_measured = allowance && (find_variant<Products>(variant) == nullptr || variant == allowance->variant);
  strategy.most_count = is_measured ? std::min(strategy.most_count, allowance->most_moduli) : 0;
  // Data in which all magnitudes are equal, and so needs the fewest moduli, has this sensitivity.
  const Index depth = extents_of(call).depth;
  const double least_sensitivity = 2 * std::sqrt(static_cast<double>(depth));
  const bool can_be_faster = strategy.most_count > 0 && Scheme{Method::crt, strategy.most_count}.error_bound(
                                                            least_sensitivity, depth) <= strategy.tolerance;
  strategy.method = can_be_faster ? Method::crt : Method::native;
  strategy.reason = can_be_faster ? Reason::faster : allowance ? Reason::slower : Reason::not_measured;
  if (can_be_faster) variant = allowance->variant;
}

Strategy strategy_for(Device& device, const blas::Call& call, const Options& options) {
  if (options.method == Method::native) return {};
  if (call.c.is_empty() || !call.reads_operands()) return {.reason = Reason::no_product};
  // Rows with Inf are first taken as zero, and an infinite alpha would turn those zeros into NaN.
  if (!std::isfinite(call.alpha.real()) || !std::isfinite(call.alpha.imag())) return {.reason = Reason::not_finite};
  const Extents extents = extents_of(call);
  if (!device.info().has_fp64 || std::max({extents.rows, extents.columns, extents.depth}) > kLargestExtent)
    return {.reason = Reason::no_kernel};
  Strategy strategy{.method = options.method,
                    .most_count = options.most_count > 0 ? options.most_count : largest_count(options.method),
                    .tolerance = options.tolerance > 0 ? options.tolerance : default_tolerance(extents.depth),
                    .preference = options.preference};
  if (options.count > 0) strategy.least_count = strategy.most_count = options.count;
  if (options.method == Method::automatic) keep_faster_counts(device, call, strategy);
  if (strategy.method == Method::native) return strategy;

  const std::size_t cap = workspace_cap(device.info(), options);
  strategy.own_bytes = Emulation::own_bytes(extents);
  strategy.room = cap - std::min(cap, strategy.own_bytes);
  if (options.count > 0 && options.tolerance == 0) return strategy;
  strategy.guard = plan_tiling(kGuardScheme, extents, strategy.room);
  return strategy.guard ? strategy : Strategy{.reason = Reason::no_room};
}

// The workspace for the guard's tiles, or for those of this count if they are larger and fit.
std::size_t tile_bytes(const Strategy& strategy, const Extents& extents, int count) {
  const std::optional<Tiling> tiling = plan_tiling({strategy.method, count}, extents, strategy.room);
  return std::max(tiling ? tiling->bytes() : 0, strategy.guard ? strategy.guard->bytes() : 0);
}

// The cross-over was measured with one variant and without tiling. It is trusted for tiles of half its size or more.
bool is_as_measured(Device& device, const blas::Call& call, const Strategy& strategy, const Tiling& tiling,
                    const Products::Plan& product) {
  blas::Call tile = call;
  tile.c.rows = std::min(call.c.rows, 2 * tiling.tile.rows);
  tile.c.columns = std::min(call.c.columns, 2 * tiling.tile.columns);
  tile.a.columns = std::min(call.a.columns, 2 * tiling.tile.depth);
  return device.state<Crossovers>().allowance(tile)->most_moduli >= tiling.scheme.count &&
         product.variant == strategy.preference.variant;
}

// Unless the report says that it emulated, C is as it was.
Report emulate(Stream& stream, const blas::Call& call, const Options& options, const Strategy& strategy) {
  const Extents extents = extents_of(call);
  Scheme scheme{strategy.method, strategy.least_count};
  if (!plan_tiling(scheme, extents, strategy.room)) return native_because(Reason::no_room);
  // What ordinary data needs. Allocating for it now saves a second allocation and scan.
  const int usual_count = std::clamp(scheme.is_modular() ? 15 : 8, strategy.least_count, strategy.most_count);
  auto& kernels = stream.device().state<EmulationKernels>();
  const auto int8_product = kernels.product(1, strategy.preference);
  const auto guard = kernels.guard(*int8_product);
  Emulation emulation(stream, call, options.after_phase, *guard, tile_bytes(strategy, extents, usual_count));
  const Findings findings = emulation.examine(strategy.method, strategy.guard, *int8_product);
  if (findings.has_too_many_not_finite) return native_because(Reason::not_finite);
  while (scheme.error_bound(findings.sensitivity, extents.depth) > strategy.tolerance) {
    if (++scheme.count > strategy.most_count) return native_because(Reason::too_wide);
  }
  const std::optional<Tiling> tiling = plan_tiling(scheme, extents, strategy.room);
  if (!tiling) return native_because(Reason::no_room);
  if (strategy.reason == Reason::faster && !is_as_measured(stream.device(), call, strategy, *tiling, *int8_product))
    return native_because(Reason::slower);
  Report report{.method = strategy.method,
                .reason = strategy.reason,
                .count = scheme.count,
                .error_bound = strategy.guard ? scheme.error_bound(findings.sensitivity, extents.depth)
                                              : std::numeric_limits<double>::infinity(),
                .native_rows = static_cast<int>(findings.rows_not_finite.size()),
                .native_columns = static_cast<int>(findings.columns_not_finite.size())};
  const auto product = kernels.product(scheme.digit_bytes(), strategy.preference);
  emulation.multiply(*tiling, findings, *kernels.of(scheme, *guard, *product), *product, report);
  return report;
}

// Native arithmetic needs neither the workspace nor these kernels, so their absence is no failure.
Report try_to_emulate(Stream& stream, const blas::Call& call, const Options& options, const Strategy& strategy) {
  try {
    return emulate(stream, call, options, strategy);
  } catch (const Error& error) {
    const bool has_no_kernel = error.status() == Status::build || error.status() == Status::driver;
    if (strategy.preference.is_exclusive || !(has_no_kernel || error.status() == Status::out_of_memory)) throw;
    warn_once(formatted("FP64 GEMM is not emulated: {}", error.what()));
    return native_because(has_no_kernel ? Reason::no_kernel : Reason::no_room);
  }
}

Report emulate_counted(Stream& stream, const blas::Call& call, const Options& options, const Strategy& strategy) {
  for (const blas::Matrix& matrix : {call.a, call.b, call.c}) require_same_device(stream, matrix.data, "an operand");
  CountedCall counted(usage_of(stream.device().info(), call, name_of(strategy.method)));
  const Report report = try_to_emulate(stream, call, options, strategy);
  if (report.method == Method::native) return report;
  counted.commit({call.flops(), call.bytes()});
  return report;
}

cl_event mark_behind_results(Stream& stream) {
  try {
    return std::exchange(stream.mark()(), nullptr);
  } catch (const std::exception&) {
    stream.lose_work(current_error().what());
  }
}

void require_valid(const blas::Call& call, const Options& options) {
  if (!is_fp64_gemm(call)) fail(Status::argument, "only GEMM in real or complex FP64 is emulated");
  if (const std::string reason = validate(options); !reason.empty()) throw Error(Status::argument, reason);
}

}  // namespace

bool is_fp64_gemm(const blas::Call& call) { return call.routine == blas::Routine::gemm && is_double(call.c.type); }

Report gemm(Stream& stream, const blas::Call& call, const Options& options, cl_event* done) {
  require_valid(call, options);
  const blas::Call turned = with_column_major_c(call);
  const Strategy strategy = strategy_for(stream.device(), turned, options);
  Report report = strategy.method == Method::native ? native_because(strategy.reason)
                                                    : emulate_counted(stream, turned, options, strategy);
  if (call.c.row_stride != 1) std::swap(report.native_rows, report.native_columns);
  if (report.method == Method::native) {
    blas::run(stream, call, done);
    if (options.after_phase) options.after_phase(Phase::native);
  } else if (done != nullptr) {
    *done = mark_behind_results(stream);
  }
  if (options.method != Method::native && is_verbose(Verbosity::builds)) {
    log_line(formatted("gemm {} {}x{}x{}: {}", name_of(call.c.type), call.c.rows, call.c.columns, call.a.columns,
                       describe(report)));
  }
  latest_report = report;
  return report;
}

const std::optional<Report>& last_report() { return latest_report; }

std::size_t workspace_bytes(Device& device, const blas::Call& call, const Options& options) {
  require_valid(call, options);
  const blas::Call turned = with_column_major_c(call);
  const Strategy strategy = strategy_for(device, turned, options);
  if (strategy.method == Method::native) return 0;
  std::size_t most = 0;
  for (int count = strategy.least_count; count <= strategy.most_count; ++count)
    most = std::max(most, tile_bytes(strategy, extents_of(turned), count));
  return most > 0 ? strategy.own_bytes + most : 0;
}

}  // namespace xs::ozaki
