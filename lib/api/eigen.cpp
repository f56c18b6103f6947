#include "api/handles.hpp"
#include "api/status.hpp"
#include "eigen/solver.hpp"
#include "libxstream_eigen.h"
#include "runtime/device/device.hpp"
#include "runtime/memory/memory.hpp"
#include "runtime/memory/transfer.hpp"

namespace xs::eigen {
namespace {

struct Argument {
  void* pointer;
  Index leading;
};

BufferView view_of(const void* pointer, std::size_t bytes, ElementType type, const char* name) {
  const BufferView view = memory().view(pointer, bytes, name);
  if (view.offset % size_of(type) != 0) fail(Status::argument, "{} is not aligned to its elements", name);
  return view;
}

void solve_at(ElementType type, Index n, Argument a, std::optional<Argument> b, void* w, libxstream_stream_t* handle) {
  const std::size_t a_bytes = checked_bytes(type, n, a.leading, "A");
  const std::size_t b_bytes = b ? checked_bytes(type, n, b->leading, "B") : 0;
  if (n == 0) return;
  Problem problem{blas::Matrix::column_major(view_of(a.pointer, a_bytes, type, "A"), type, n, n, a.leading),
                  std::nullopt, view_of(w, static_cast<std::size_t>(n) * size_of(type), type, "W")};
  if (b) problem.b = blas::Matrix::column_major(view_of(b->pointer, b_bytes, type, "B"), type, n, n, b->leading);
  const auto stream = api::stream_of(handle, problem.a.data.device);
  require_same_device(*stream, problem.a.data, "A");
  require_same_device(*stream, problem.w, "W");
  if (b) require_same_device(*stream, problem.b->data, "B");
  solve(*stream, problem);
}

}  // namespace
}  // namespace xs::eigen

int libxstream_syevd(libxstream_type_t type, int64_t n, void* dev_a, int64_t lda, void* dev_w,
                     libxstream_stream_t* stream) {
  return xs::api::guarded(__func__, [&] {
    xs::eigen::solve_at(xs::api::element_type(type), n, {dev_a, lda}, std::nullopt, dev_w, stream);
  });
}

int libxstream_sygvd(libxstream_type_t type, int64_t n, void* dev_a, int64_t lda, void* dev_b, int64_t ldb, void* dev_w,
                     libxstream_stream_t* stream) {
  return xs::api::guarded(__func__, [&] {
    xs::eigen::solve_at(xs::api::element_type(type), n, {dev_a, lda}, {{dev_b, ldb}}, dev_w, stream);
  });
}
