#include "ozaki/ozaki.hpp"

#include "api/blas.hpp"
#include "api/handles.hpp"
#include "api/status.hpp"
#include "runtime/runtime.hpp"

namespace xs::api {
namespace {

ozaki::Options options_of(const libxstream_gemm_options_t* pointer) {
  const libxstream_gemm_options_t given = pointer != nullptr ? *pointer : libxstream_gemm_options_t{};
  ozaki::Options options{static_cast<ozaki::Method>(given.method), given.count, given.most_count, given.tolerance,
                         given.workspace};
  if (given.method == LIBXSTREAM_GEMM_DEFAULT) {
    options.method = ozaki::default_options().method;
    if (given.count == 0) options.count = ozaki::default_options().count;
  }
  if (const std::string fault = validate(options); !fault.empty()) throw Error(Status::argument, fault);
  return options;
}

libxstream_gemm_report_t in_c(const ozaki::Report& report) {
  return {static_cast<libxstream_gemm_method_t>(report.method),
          static_cast<libxstream_gemm_reason_t>(report.reason),
          explain(report.reason),
          report.variant,
          report.count,
          report.native_rows,
          report.native_columns,
          report.tiles,
          report.error_bound,
          report.workspace};
}

ElementType fp64_type(int code) {
  const ElementType type = element_type(code);
  if (!is_double(type)) fail(Status::argument, "only LIBXSTREAM_REAL8 and LIBXSTREAM_COMPLEX8 are emulated");
  return type;
}

}  // namespace
}  // namespace xs::api

using xs::api::guarded;
using xs::blas::Routine;

int libxstream_ozaki_gemm(libxstream_type_t type, libxstream_layout_t layout, libxstream_transpose_t trans_a,
                          libxstream_transpose_t trans_b, int64_t m, int64_t n, int64_t k, const void* alpha,
                          const void* a, int64_t lda, const void* b, int64_t ldb, const void* beta, void* c,
                          int64_t ldc, const libxstream_gemm_options_t* options, libxstream_gemm_report_t* report,
                          libxstream_stream_t* stream) {
  return guarded(__func__, [&] {
    const xs::ozaki::Options chosen = xs::api::options_of(options);
    xs::blas::Arguments arguments =
        xs::blas::arguments_for(Routine::gemm, xs::api::fp64_type(type),
                                {.layout = layout, .trans_a = trans_a, .trans_b = trans_b}, {m, n, k}, {lda, ldb, ldc});
    arguments.read_scalars(alpha, beta);
    const auto call = xs::api::checked_call(arguments, {a, b, c});
    const xs::ozaki::Report outcome =
        call ? xs::ozaki::gemm(*xs::api::stream_of(stream, call->c.data.device), *call, chosen)
             : xs::ozaki::Report{.reason = xs::ozaki::Reason::no_product};
    if (report != nullptr) *report = xs::api::in_c(outcome);
  });
}

int libxstream_ozaki_workspace(libxstream_type_t type, libxstream_layout_t layout, int64_t m, int64_t n, int64_t k,
                               const libxstream_gemm_options_t* options, size_t* bytes) {
  return guarded(__func__, [&] {
    std::size_t& result = xs::api::output(bytes, "bytes");
    const bool by_rows = layout == LIBXSTREAM_ROW_MAJOR;
    const xs::blas::Arguments arguments =
        xs::blas::arguments_for(Routine::gemm, xs::api::fp64_type(type), {.layout = layout}, {m, n, k},
                                {by_rows ? k : m, by_rows ? n : k, by_rows ? n : m});
    if (const std::string fault = validate(arguments); !fault.empty()) throw xs::Error(xs::Status::argument, fault);
    result = xs::ozaki::workspace_bytes(xs::runtime().active_device(),
                                        normal_form(arguments, std::array<xs::BufferView, 3>{}),
                                        xs::api::options_of(options));
  });
}

int libxstream_ozaki_last_report(libxstream_gemm_report_t* report) {
  return guarded(__func__, [&] {
    const std::optional<xs::ozaki::Report>& latest = xs::ozaki::last_report();
    if (!latest) xs::fail(xs::Status::argument, "this thread has run no DGEMM or ZGEMM yet");
    xs::api::output(report, "report") = xs::api::in_c(*latest);
  });
}
