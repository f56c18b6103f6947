#include "api/blas.hpp"

#include "api/handles.hpp"
#include "api/status.hpp"
#include "dense/dense.hpp"
#include "libxstream_blas.h"
#include "runtime/device/device.hpp"
#include "runtime/memory/memory.hpp"

namespace xs::api {

std::optional<blas::Call> checked_call(const blas::Arguments& arguments, const std::array<const void*, 3>& operands) {
  if (const std::string fault = validate(arguments); !fault.empty()) throw Error(Status::argument, fault);
  const std::array<blas::Storage, 3> storage = storage_of(arguments);
  if (storage[2].bytes(arguments.type) == 0) return std::nullopt;
  std::array<BufferView, 3> places{};
  for (std::size_t operand = 0; operand < places.size(); ++operand) {
    const std::size_t bytes = storage.at(operand).bytes(arguments.type);
    if (bytes == 0 || (operand < 2 && arguments.alpha == 0.0)) continue;
    const std::string role(1, storage.at(operand).name);
    places.at(operand) = memory().view(operands.at(operand), bytes, role.c_str());
    if (places.at(operand).offset % size_of(arguments.type) != 0) {
      fail(Status::argument, "{} is misaligned: it begins {} bytes into its allocation, and an element has {}", role,
           places.at(operand).offset, size_of(arguments.type));
    }
  }
  return normal_form(arguments, places);
}

void run_blas(const blas::Arguments& arguments, const std::array<const void*, 3>& operands,
              libxstream_stream_t* stream) {
  if (const auto call = checked_call(arguments, operands)) dense::run(*stream_of(stream, call->c.data.device), *call);
}

}  // namespace xs::api

namespace {

using xs::blas::Index;
using xs::blas::Routine;

int call(const char* function, Routine routine, libxstream_type_t type, const xs::blas::CblasFlags& flags,
         const std::array<Index, 3>& extents, const std::array<const void*, 2>& scalars,
         const std::array<const void*, 3>& operands, const std::array<Index, 3>& strides, libxstream_stream_t* stream) {
  return xs::api::guarded(function, [&] {
    xs::blas::Arguments arguments =
        xs::blas::arguments_for(routine, xs::api::element_type(type), flags, extents, strides);
    arguments.read_scalars(scalars[0], scalars[1]);
    xs::api::run_blas(arguments, operands, stream);
  });
}

}  // namespace

int libxstream_blas_axpy(libxstream_type_t type, int64_t n, const void* alpha, const void* x, int64_t incx, void* y,
                         int64_t incy, libxstream_stream_t* stream) {
  return call(__func__, Routine::axpy, type, {}, {1, n, 1}, {alpha, nullptr}, {x, nullptr, y}, {incx, 0, incy}, stream);
}

int libxstream_blas_gemv(libxstream_type_t type, libxstream_layout_t layout, libxstream_transpose_t trans, int64_t m,
                         int64_t n, const void* alpha, const void* a, int64_t lda, const void* x, int64_t incx,
                         const void* beta, void* y, int64_t incy, libxstream_stream_t* stream) {
  return call(__func__, Routine::gemv, type, {.layout = layout, .trans_a = trans}, {m, n, 1}, {alpha, beta}, {a, x, y},
              {lda, incx, incy}, stream);
}

int libxstream_blas_gemm(libxstream_type_t type, libxstream_layout_t layout, libxstream_transpose_t trans_a,
                         libxstream_transpose_t trans_b, int64_t m, int64_t n, int64_t k, const void* alpha,
                         const void* a, int64_t lda, const void* b, int64_t ldb, const void* beta, void* c, int64_t ldc,
                         libxstream_stream_t* stream) {
  return call(__func__, Routine::gemm, type, {.layout = layout, .trans_a = trans_a, .trans_b = trans_b}, {m, n, k},
              {alpha, beta}, {a, b, c}, {lda, ldb, ldc}, stream);
}

int libxstream_blas_symm(libxstream_type_t type, libxstream_layout_t layout, libxstream_side_t side,
                         libxstream_triangle_t triangle, int64_t m, int64_t n, const void* alpha, const void* a,
                         int64_t lda, const void* b, int64_t ldb, const void* beta, void* c, int64_t ldc,
                         libxstream_stream_t* stream) {
  return call(__func__, Routine::symm, type, {layout, side, triangle}, {m, n, 1}, {alpha, beta}, {a, b, c},
              {lda, ldb, ldc}, stream);
}

int libxstream_blas_hemm(libxstream_type_t type, libxstream_layout_t layout, libxstream_side_t side,
                         libxstream_triangle_t triangle, int64_t m, int64_t n, const void* alpha, const void* a,
                         int64_t lda, const void* b, int64_t ldb, const void* beta, void* c, int64_t ldc,
                         libxstream_stream_t* stream) {
  return call(__func__, Routine::hemm, type, {layout, side, triangle}, {m, n, 1}, {alpha, beta}, {a, b, c},
              {lda, ldb, ldc}, stream);
}

int libxstream_blas_syrk(libxstream_type_t type, libxstream_layout_t layout, libxstream_triangle_t triangle,
                         libxstream_transpose_t trans, int64_t n, int64_t k, const void* alpha, const void* a,
                         int64_t lda, const void* beta, void* c, int64_t ldc, libxstream_stream_t* stream) {
  return call(__func__, Routine::syrk, type, {.layout = layout, .triangle = triangle, .trans_a = trans}, {1, n, k},
              {alpha, beta}, {a, nullptr, c}, {lda, 0, ldc}, stream);
}

int libxstream_blas_herk(libxstream_type_t type, libxstream_layout_t layout, libxstream_triangle_t triangle,
                         libxstream_transpose_t trans, int64_t n, int64_t k, const void* alpha, const void* a,
                         int64_t lda, const void* beta, void* c, int64_t ldc, libxstream_stream_t* stream) {
  return call(__func__, Routine::herk, type, {.layout = layout, .triangle = triangle, .trans_a = trans}, {1, n, k},
              {alpha, beta}, {a, nullptr, c}, {lda, 0, ldc}, stream);
}

int libxstream_blas_syr2k(libxstream_type_t type, libxstream_layout_t layout, libxstream_triangle_t triangle,
                          libxstream_transpose_t trans, int64_t n, int64_t k, const void* alpha, const void* a,
                          int64_t lda, const void* b, int64_t ldb, const void* beta, void* c, int64_t ldc,
                          libxstream_stream_t* stream) {
  return call(__func__, Routine::syr2k, type, {.layout = layout, .triangle = triangle, .trans_a = trans}, {1, n, k},
              {alpha, beta}, {a, b, c}, {lda, ldb, ldc}, stream);
}

int libxstream_blas_her2k(libxstream_type_t type, libxstream_layout_t layout, libxstream_triangle_t triangle,
                          libxstream_transpose_t trans, int64_t n, int64_t k, const void* alpha, const void* a,
                          int64_t lda, const void* b, int64_t ldb, const void* beta, void* c, int64_t ldc,
                          libxstream_stream_t* stream) {
  return call(__func__, Routine::her2k, type, {.layout = layout, .triangle = triangle, .trans_a = trans}, {1, n, k},
              {alpha, beta}, {a, b, c}, {lda, ldb, ldc}, stream);
}

int libxstream_blas_trmm(libxstream_type_t type, libxstream_layout_t layout, libxstream_side_t side,
                         libxstream_triangle_t triangle, libxstream_transpose_t trans, libxstream_diagonal_t diagonal,
                         int64_t m, int64_t n, const void* alpha, const void* a, int64_t lda, void* b, int64_t ldb,
                         libxstream_stream_t* stream) {
  return call(__func__, Routine::trmm, type, {layout, side, triangle, trans, diagonal}, {m, n, 1}, {alpha, nullptr},
              {a, nullptr, b}, {lda, 0, ldb}, stream);
}

int libxstream_blas_trsm(libxstream_type_t type, libxstream_layout_t layout, libxstream_side_t side,
                         libxstream_triangle_t triangle, libxstream_transpose_t trans, libxstream_diagonal_t diagonal,
                         int64_t m, int64_t n, const void* alpha, const void* a, int64_t lda, void* b, int64_t ldb,
                         libxstream_stream_t* stream) {
  return call(__func__, Routine::trsm, type, {layout, side, triangle, trans, diagonal}, {m, n, 1}, {alpha, nullptr},
              {a, nullptr, b}, {lda, 0, ldb}, stream);
}
