// A BLAS call in normal form: sides, layouts and transposes have gone into its views.
#pragma once

#include <string_view>

#include "blas/matrix.hpp"

namespace xs::blas {

enum class Routine {
  axpy,   // c = alpha a + beta c, also for matrices; so it copies and scales too
  gemv,   // as gemm, with one column
  gemm,   // c = alpha a b + beta c
  symm,   // the same, where only `triangle` of the symmetric a is stored
  hemm,   // or of the Hermitian a
  syrk,   // c = alpha a a^T + beta c, in `triangle` of c
  herk,   // c = alpha a a^H + beta c
  syr2k,  // c = alpha a b^T + alpha b a^T + beta c
  her2k,  // c = alpha a b^H + conj(alpha) b a^H + beta c
  trmm,   // c = alpha a c, where a is `triangle`
  trsm,   // c = alpha a^-1 c
};

std::string_view name_of(Routine routine);

constexpr bool is_rank_update(Routine routine) { return routine >= Routine::syrk && routine <= Routine::her2k; }
constexpr bool is_symmetric_product(Routine routine) { return routine == Routine::symm || routine == Routine::hemm; }
constexpr bool is_triangular(Routine routine) { return routine == Routine::trmm || routine == Routine::trsm; }
constexpr bool is_hermitian(Routine routine) {
  return routine == Routine::hemm || routine == Routine::herk || routine == Routine::her2k;
}
// They do half the arithmetic of a general product of their extents.
constexpr bool is_half_product(Routine routine) {
  return is_triangular(routine) || routine == Routine::syrk || routine == Routine::herk;
}
constexpr bool has_b(Routine routine) {
  return routine != Routine::axpy && routine != Routine::syrk && routine != Routine::herk && !is_triangular(routine);
}

// Whose zeros reference BLAS skips in trsm and trmm, so that they meet no Inf or NaN. As flags of triangular.cl.
enum class SkippedZeros { none = 0, of_a = 8, of_c = 16 };

// `c` is never conjugated, and overlaps no other operand. With beta = 0 it is not read, and with alpha = 0 nor are
// `a` and `b`. The triangular routines ignore beta. On the device, axpy and gemm keep to any band of `c` that is
// given as `triangle`.
template <class Place>
struct CallIn {
  Routine routine = Routine::gemm;
  Scalar alpha = 1;
  MatrixIn<Place> a{}, b{};
  Scalar beta = 0;
  MatrixIn<Place> c{};
  Band triangle = kWhole;
  bool has_unit_diagonal = false;
  SkippedZeros skipped_zeros = SkippedZeros::none;

  [[nodiscard]] bool reads_operands() const { return alpha != 0.0 && !a.is_empty(); }
  [[nodiscard]] double bytes() const {
    return static_cast<double>((reads_operands() ? a.packed_bytes() + b.packed_bytes() : 0) + c.packed_bytes());
  }
  [[nodiscard]] double flops() const {
    const double products = static_cast<double>(c.rows) * static_cast<double>(c.columns) *
                            (routine == Routine::axpy ? 1.0 : static_cast<double>(a.columns));
    return flops_per_multiply_add(c.type) * (is_half_product(routine) ? products / 2 : products);
  }
};

using Call = CallIn<BufferView>;
using HostCall = CallIn<HostView>;

}  // namespace xs::blas
