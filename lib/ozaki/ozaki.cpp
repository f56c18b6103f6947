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
#include "runtime/stream/event.hpp"
#include "support/log.hpp"

namespace xs::ozaki {
namespace {

// The kernels count in 32 bits.
constexpr Index kLargestExtent = Index{1} << 30U;

thread_local std::optional<Report> latest_report;

// What the sizes and the options decide, before the data is seen.
struct Plan {
  Method method = Method::native;
  Reason reason = Reason::requested;
  int least_count = 1, most_count = 0;
  double tolerance = 0;
  std::string variant{};
  std::size_t own_bytes = 0, room = 0;  // for the Emulation itself, and for its tiles
  std::optional<Tiling> guard{};
};

Report native_because(Reason reason) { return {.reason = reason}; }

// The kernels store fastest along the rows.
blas::Call with_column_major_c(const blas::Call& call) {
  if (call.c.row_stride == 1) return call;
  return {call.routine, call.alpha, call.b.transposed(), call.a.transposed(), call.beta, call.c.transposed()};
}

std::size_t workspace_cap(const DeviceInfo& device, const Options& options) {
  constexpr std::size_t kUsualCap = std::size_t{3584} << 20U;
  const std::size_t usual = settings().workspace.value_or(std::min(kUsualCap, device.memory / 4));
  const std::size_t cap = std::min(options.workspace > 0 ? options.workspace : usual, device.largest_allocation);
  // The pool rounds a block up to an eighth of an octave.
  const std::size_t step = std::max<std::size_t>(std::bit_floor(cap) / 8, 1);
  return cap / step * step;
}

// Narrows the plan to the counts that were measured to be faster, or makes it native.
void keep_what_pays(Device& device, const blas::Call& call, Plan& plan) {
  const auto allowance = device.state<Crossovers>().allowance(call);
  const bool is_measured = allowance && (plan.variant.empty() || plan.variant == allowance->variant);
  plan.most_count = is_measured ? std::min(plan.most_count, allowance->most_moduli) : 0;
  // Data in which all magnitudes are equal, and so needs the fewest moduli, has this sensitivity.
  const Index depth = extents_of(call).depth;
  const double least_sensitivity = 2 * std::sqrt(static_cast<double>(depth));
  const bool can_pay = plan.most_count > 0 &&
                       Scheme{Method::crt, plan.most_count}.error_bound(least_sensitivity, depth) <= plan.tolerance;
  plan.method = can_pay ? Method::crt : Method::native;
  plan.reason = can_pay ? Reason::faster : allowance ? Reason::slower : Reason::not_measured;
  if (can_pay) plan.variant = allowance->variant;
}

Plan plan_for(Device& device, const blas::Call& call, const Options& options) {
  if (options.method == Method::native) return {};
  if (call.c.is_empty() || !call.reads_operands()) return {.reason = Reason::no_product};
  // It would make NaN of the zeros that stand in for a row with Inf.
  if (!std::isfinite(call.alpha.real()) || !std::isfinite(call.alpha.imag())) return {.reason = Reason::not_finite};
  const Extents extents = extents_of(call);
  if (!device.info().has_fp64 || std::max({extents.rows, extents.columns, extents.depth}) > kLargestExtent)
    return {.reason = Reason::no_kernel};
  Plan plan{.method = options.method,
            .most_count = options.most_count > 0 ? options.most_count : largest_count(options.method),
            .tolerance = options.tolerance > 0 ? options.tolerance : default_tolerance(extents.depth),
            .variant = options.variant};
  if (options.count > 0) plan.least_count = plan.most_count = options.count;
  if (plan.variant.empty() && find_product_variant(settings().variant) != nullptr) plan.variant = settings().variant;
  if (options.method == Method::automatic) keep_what_pays(device, call, plan);
  if (plan.method == Method::native) return plan;

  const std::size_t cap = workspace_cap(device.info(), options);
  plan.own_bytes = Emulation::own_bytes(extents);
  plan.room = cap - std::min(cap, plan.own_bytes);
  if (options.count > 0 && options.tolerance == 0) return plan;
  plan.guard = plan_tiling(kGuardScheme, extents, plan.room);
  return plan.guard ? plan : Plan{.reason = Reason::no_room};
}

// For the tiles of the guard, and of this count if they fit.
std::size_t tile_bytes(const Plan& plan, const Extents& extents, int count) {
  const std::optional<Tiling> tiling = plan_tiling({plan.method, count}, extents, plan.room);
  return std::max(tiling ? tiling->bytes() : 0, plan.guard ? plan.guard->bytes() : 0);
}

// The cross-over holds for the variant that was measured, and for tiles as large as its own.
bool is_as_measured(Device& device, const blas::Call& call, const Plan& plan, const Tiling& tiling) {
  blas::Call tile = call;
  tile.c.rows = std::min(call.c.rows, 2 * tiling.tile.rows);
  tile.c.columns = std::min(call.c.columns, 2 * tiling.tile.columns);
  tile.a.columns = std::min(call.a.columns, 2 * tiling.tile.depth);
  return device.state<Crossovers>().allowance(tile)->most_moduli >= tiling.scheme.count &&
         device.state<Kernels>().product(1, plan.variant).variant().name == plan.variant;
}

// Unless the report says that it emulated, C is as it was.
Report emulate(Stream& stream, const blas::Call& call, const Options& options, const Plan& plan) {
  const Extents extents = extents_of(call);
  Scheme scheme{plan.method, plan.least_count};
  if (!plan_tiling(scheme, extents, plan.room)) return native_because(Reason::no_room);
  const int usual_count = std::clamp(scheme.is_modular() ? 15 : 8, plan.least_count, plan.most_count);
  Emulation emulation(stream, call, options, plan.variant, tile_bytes(plan, extents, usual_count));
  const Findings findings = emulation.examine(plan.method, plan.guard);
  if (findings.has_too_many_not_finite) return native_because(Reason::not_finite);
  while (scheme.error_bound(findings.sensitivity, extents.depth) > plan.tolerance) {
    if (++scheme.count > plan.most_count) return native_because(Reason::too_wide);
  }
  const std::optional<Tiling> tiling = plan_tiling(scheme, extents, plan.room);
  if (!tiling) return native_because(Reason::no_room);
  if (plan.reason == Reason::faster && !is_as_measured(stream.device(), call, plan, *tiling))
    return native_because(Reason::slower);
  Report report{.method = plan.method,
                .reason = plan.reason,
                .count = scheme.count,
                .error_bound = plan.guard ? scheme.error_bound(findings.sensitivity, extents.depth)
                                          : std::numeric_limits<double>::infinity(),
                .native_rows = static_cast<int>(findings.rows_not_finite.size()),
                .native_columns = static_cast<int>(findings.columns_not_finite.size())};
  emulation.multiply(*tiling, findings, report);
  return report;
}

// Native arithmetic needs neither the workspace nor these kernels, so their absence is no failure.
Report try_to_emulate(Stream& stream, const blas::Call& call, const Options& options, const Plan& plan) {
  try {
    return emulate(stream, call, options, plan);
  } catch (const Error& error) {
    if (error.status() != Status::out_of_memory && error.status() != Status::build) throw;
    warn_once(formatted("FP64 GEMM is not emulated: {}", error.what()));
    return native_because(error.status() == Status::build ? Reason::no_kernel : Reason::no_room);
  }
}

Report emulate_counted(Stream& stream, const blas::Call& call, const Options& options, const Plan& plan) {
  for (const blas::Matrix& matrix : {call.a, call.b, call.c}) require_same_device(stream, matrix.data, "an operand");
  CountedCall counted(usage_of(stream.device().info(), call, name_of(plan.method)));
  mark_for_timing(stream, counted.first_event());
  const Report report = try_to_emulate(stream, call, options, plan);
  if (report.method == Method::native) return report;
  mark_for_timing(stream, counted.event());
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
  if (const std::string fault = validate(options); !fault.empty()) throw Error(Status::argument, fault);
}

}  // namespace

bool is_fp64_gemm(const blas::Call& call) { return call.routine == blas::Routine::gemm && is_double(call.c.type); }

Report gemm(Stream& stream, const blas::Call& call, const Options& options, cl_event* done) {
  require_valid(call, options);
  const blas::Call turned = with_column_major_c(call);
  const Plan plan = plan_for(stream.device(), turned, options);
  Report report =
      plan.method == Method::native ? native_because(plan.reason) : emulate_counted(stream, turned, options, plan);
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
  const Plan plan = plan_for(device, turned, options);
  if (plan.method == Method::native) return 0;
  std::size_t most = 0;
  for (int count = plan.least_count; count <= plan.most_count; ++count)
    most = std::max(most, tile_bytes(plan, extents_of(turned), count));
  return most > 0 ? plan.own_bytes + most : 0;
}

}  // namespace xs::ozaki
