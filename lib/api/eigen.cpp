#include "api/handles.hpp"
#include "api/status.hpp"
#include "blas/arguments.hpp"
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

struct Arguments {
  libxstream_type_t type;
  Task task;
  blas::CblasFlags flags;
  Index n;
  Argument a;
  std::optional<Argument> b{};
  void* w = nullptr;
};

BufferView view_of(const void* pointer, std::size_t bytes, ElementType type, const char* name) {
  const BufferView view = memory().view(pointer, bytes, name);
  if (view.offset % size_of(type) != 0) fail(Status::argument, "{} is not aligned to its elements", name);
  return view;
}

void solve_at(const Arguments& given, libxstream_stream_t* handle) {
  const auto& [type_code, task, flags, n, a, b, w] = given;
  const ElementType type = api::element_type(type_code), real = real_type_of(type);
  const blas::Arguments form = blas::arguments_for(blas::Routine::trsm, type, flags, {}, {});
  const std::size_t a_bytes = checked_bytes(type, n, a.leading, "A");
  const std::size_t b_bytes = b ? checked_bytes(type, n, b->leading, "B") : 0;
  if (n == 0) return;
  Problem problem{.a = blas::Matrix::column_major(view_of(a.pointer, a_bytes, type, "A"), type, n, n, a.leading),
                  .task = task,
                  .triangle = form.triangle,
                  .has_unit_diagonal = form.has_unit_diagonal};
  if (is_eigenproblem(task)) problem.w = view_of(w, static_cast<std::size_t>(n) * size_of(real), real, "W");
  if (b) problem.b = blas::Matrix::column_major(view_of(b->pointer, b_bytes, type, "B"), type, n, n, b->leading);
  const auto stream = api::stream_of(handle, problem.a.data.device);
  require_same_device(*stream, problem.a.data, "A");
  if (is_eigenproblem(task)) require_same_device(*stream, problem.w, "W");
  if (b) require_same_device(*stream, problem.b->data, "B");
  solve(*stream, problem);
}

void solve_real_at(const Arguments& given, libxstream_stream_t* handle) {
  if (is_complex(api::element_type(given.type)))
    fail(Status::unsupported, "it takes real matrices only; libxstream_heevd and libxstream_hegvd take all");
  solve_at(given, handle);
}

int status_with_info(const char* function, const Arguments& given, int64_t* info, libxstream_stream_t* handle) {
  if (info != nullptr) *info = 0;
  return api::guarded(function, [&] {
    try {
      solve_at(given, handle);
    } catch (const BadPivot& bad) {
      if (info != nullptr) *info = bad.order;
      throw;
    }
  });
}

Task task_of(int job) {
  if (job != LIBXSTREAM_VALUES && job != LIBXSTREAM_VECTORS) fail(Status::argument, "{} is no job", job);
  return job == LIBXSTREAM_VALUES ? Task::values : Task::vectors;
}

}  // namespace
}  // namespace xs::eigen

using xs::api::guarded;
using namespace xs::eigen;

int libxstream_heevd(libxstream_type_t type, libxstream_job_t job, libxstream_triangle_t triangle, int64_t n,
                     void* dev_a, int64_t lda, void* dev_w, libxstream_stream_t* stream) {
  return guarded(__func__, [&] {
    solve_at({type, task_of(job), {.triangle = triangle}, n, {dev_a, lda}, {}, dev_w}, stream);
  });
}

int libxstream_hegvd(libxstream_type_t type, libxstream_job_t job, libxstream_triangle_t triangle, int64_t n,
                     void* dev_a, int64_t lda, void* dev_b, int64_t ldb, void* dev_w, libxstream_stream_t* stream) {
  return guarded(__func__, [&] {
    solve_at({type, task_of(job), {.triangle = triangle}, n, {dev_a, lda}, {{dev_b, ldb}}, dev_w}, stream);
  });
}

int libxstream_syevd(libxstream_type_t type, int64_t n, void* dev_a, int64_t lda, void* dev_w,
                     libxstream_stream_t* stream) {
  return guarded(__func__, [&] {
    solve_real_at({type, Task::vectors, {.triangle = LIBXSTREAM_LOWER}, n, {dev_a, lda}, {}, dev_w}, stream);
  });
}

int libxstream_sygvd(libxstream_type_t type, int64_t n, void* dev_a, int64_t lda, void* dev_b, int64_t ldb, void* dev_w,
                     libxstream_stream_t* stream) {
  return guarded(__func__, [&] {
    solve_real_at({type, Task::vectors, {.triangle = LIBXSTREAM_LOWER}, n, {dev_a, lda}, {{dev_b, ldb}}, dev_w},
                  stream);
  });
}

int libxstream_potrf(libxstream_type_t type, libxstream_triangle_t triangle, int64_t n, void* dev_a, int64_t lda,
                     int64_t* info, libxstream_stream_t* stream) {
  return status_with_info(__func__, {type, Task::potrf, {.triangle = triangle}, n, {dev_a, lda}}, info, stream);
}

int libxstream_potri(libxstream_type_t type, libxstream_triangle_t triangle, int64_t n, void* dev_a, int64_t lda,
                     int64_t* info, libxstream_stream_t* stream) {
  return status_with_info(__func__, {type, Task::potri, {.triangle = triangle}, n, {dev_a, lda}}, info, stream);
}

int libxstream_trtri(libxstream_type_t type, libxstream_triangle_t triangle, libxstream_diagonal_t diagonal, int64_t n,
                     void* dev_a, int64_t lda, int64_t* info, libxstream_stream_t* stream) {
  return status_with_info(__func__, {type, Task::trtri, {.triangle = triangle, .diagonal = diagonal}, n, {dev_a, lda}},
                          info, stream);
}
