// FP64 GEMM from exact integer products. docs/ozaki.md describes the schemes and the guard.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "blas/call.hpp"
#include "libxstream_ozaki.h"
#include "runtime/stream/stream.hpp"
#include "select/selector.hpp"

namespace xs::ozaki {

enum class Method {
  native = LIBXSTREAM_GEMM_NATIVE,
  automatic = LIBXSTREAM_GEMM_AUTO,
  slices = LIBXSTREAM_GEMM_SLICES,
  bf16 = LIBXSTREAM_GEMM_BF16,
  crt = LIBXSTREAM_GEMM_CRT,
};

enum class Reason {
  requested = LIBXSTREAM_GEMM_REQUESTED,
  faster = LIBXSTREAM_GEMM_FASTER,
  slower = LIBXSTREAM_GEMM_SLOWER,
  not_measured = LIBXSTREAM_GEMM_NOT_MEASURED,
  no_product = LIBXSTREAM_GEMM_NO_PRODUCT,
  too_wide = LIBXSTREAM_GEMM_TOO_WIDE,
  not_finite = LIBXSTREAM_GEMM_NOT_FINITE,
  no_room = LIBXSTREAM_GEMM_NO_ROOM,
  no_kernel = LIBXSTREAM_GEMM_NO_KERNEL,
};

enum class Phase { scan, guard, cut, product, combine, native };

std::string_view name_of(Method method);
std::optional<Method> parse_method(std::string_view name);
// Null for a value that is no enumerator.
const char* explain(Reason reason);
// The most slices or moduli that the method takes.
int largest_count(Method method);

// As libxstream_gemm_options_t.
struct Options {
  Method method = Method::native;
  int count = 0;
  int most_count = 0;
  double tolerance = 0;
  std::size_t workspace = 0;
  // Among the variants of ozaki::Products. If it is exclusive, gemm() fails where kernels or memory are missing,
  // and does not fall back to native arithmetic. What the sizes or the data rule out still runs natively.
  Preference preference{};
  // Called whenever a phase has been enqueued, for tools that time them.
  std::function<void(Phase)> after_phase{};
};

// Why the options are not valid; empty if they are.
std::string validate(const Options& options);
// "crt" or "crt:15". Throws UsageError.
Options parse_options(std::string_view text);
// From LIBXSTREAM_GEMM.
const Options& default_options();

// As libxstream_gemm_report_t.
struct Report {
  Method method = Method::native;
  Reason reason = Reason::requested;
  int count = 0;
  const char* variant = "";
  double error_bound = 0;
  int native_rows = 0, native_columns = 0;
  long tiles = 0;
  std::size_t workspace = 0;
};

// "crt:15 on wgmma in 4 tiles (as requested)"
std::string describe(const Report& report);

// Whether this is a call that gemm() takes.
bool is_fp64_gemm(const blas::Call& call);
// As blas::run(), but unless the method is native, it may wait for the stream once.
Report gemm(Stream& stream, const blas::Call& call, const Options& options, cl_event* done = nullptr);
// Of this thread's latest gemm().
const std::optional<Report>& last_report();
// The most that gemm() uses for these sizes, whatever the data. The views need no memory.
std::size_t workspace_bytes(Device& device, const blas::Call& call, const Options& options);

}  // namespace xs::ozaki
