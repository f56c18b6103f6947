#include "ozaki/emulation_check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "ozaki/emulation.hpp"
#include "runtime/memory/transfer.hpp"
#include "select/known_answer.hpp"

namespace xs::ozaki {
namespace {

using blas::Scalar;
using Vector = std::vector<double>;  // a row of A or a column of B, in the real product

// More than one work-group's 32 vectors, and odd, so that the last quads are incomplete.
constexpr Index kKnownRows = 35, kKnownColumns = 5;
constexpr Index kNanRow = 3, kZeroRow = 6, kInfiniteColumn = 1;
// A holds integers below 2^30 and B below 2^3, so every sum is exact. Their vectors have 2-norms below 2^35 and 2^8.
constexpr int kBitsOfA = 30, kNormBitsOfA = 35, kNormBitsOfB = 8;

// By how many bits one term exceeds the norm of all others, in the last row of A and the last column of B. Earlier
// vectors get less. That term meets a zero and adds nothing, but it pushes the others down into the low digits.
struct Outliers {
  int of_a = 0, of_b = 0;
};

// C = alpha conj(A) B + beta C, column-major: A is read across its vectors, and B along them.
class KnownProduct {
 public:
  KnownProduct(Stream& stream, ElementType type, Index real_depth, Outliers outliers)
      : type_(type),
        depth_(real_depth / parts_of(type)),
        outliers_(outliers),
        on_a_(stream, type, tabulated(kKnownRows, depth_, &KnownProduct::a)),
        on_b_(stream, type, tabulated(depth_, kKnownColumns, &KnownProduct::b)),
        on_c_(stream, type, tabulated(kKnownRows, kKnownColumns, &KnownProduct::c)),
        call_{blas::Routine::gemm,
              {2, is_complex(type) ? 1.0 : 0.0},
              matrix(on_a_, kKnownRows, depth_).conjugated(),
              matrix(on_b_, depth_, kKnownColumns),
              {-3, is_complex(type) ? 2.0 : 0.0},
              matrix(on_c_, kKnownRows, kKnownColumns)} {}

  [[nodiscard]] const blas::Call& call() const { return call_; }
  [[nodiscard]] std::string mismatch() const {
    return on_c_.mismatch(tabulated(kKnownRows, kKnownColumns, &KnownProduct::result));
  }

  // The rows of A, then the columns of B. A complex column is two vectors, for the real and the imaginary part of C.
  [[nodiscard]] std::vector<Vector> vectors() const {
    std::vector<Vector> all;
    const auto add = [&](const auto& term) {
      Vector& vector = all.emplace_back();
      for (Index k = 0; k < depth_; ++k) {
        vector.push_back(term(k).real());
        if (is_complex(type_)) vector.push_back(term(k).imag());
      }
    };
    for (Index row = 0; row < kKnownRows; ++row) add([&](Index k) { return a(row, k); });
    for (Index column = 0; column < kKnownColumns; ++column) {
      add([&](Index k) { return b(k, column); });
      if (is_complex(type_)) add([&](Index k) { return Scalar(b(k, column).imag(), b(k, column).real()); });
    }
    return all;
  }

 private:
  static double scale_of(Index row) { return std::ldexp(1.0, static_cast<int>(40 * (row - kKnownRows / 2))); }
  static double outlier(int norm_bits, int most, Index vector, Index vectors) {
    return most == 0 ? 0 : std::ldexp(1.0, norm_bits + static_cast<int>(most * vector / (vectors - 1)));
  }

  [[nodiscard]] Scalar a(Index row, Index k) const {
    if (row == kNanRow && k == depth_ - 1) return std::numeric_limits<double>::quiet_NaN();
    if (row == kZeroRow || k == 1) return 0;
    if (k == 0) return scale_of(row) * outlier(kNormBitsOfA, outliers_.of_a, row, kKnownRows);
    const Index factor = (row * 7919 + k * 104729) * 40503 % (Index{1} << (kBitsOfA - 3)) | 1;
    return scale_of(row) * static_cast<double>(factor) * whole_number(type_, row, k, 0);
  }
  [[nodiscard]] Scalar b(Index k, Index column) const {
    if (column == kInfiniteColumn && k == 2) return -std::numeric_limits<double>::infinity();
    if (k < 2) return k == 0 ? 0 : outlier(kNormBitsOfB, outliers_.of_b, column, kKnownColumns);
    return whole_number(type_, k, column, 1);
  }
  [[nodiscard]] Scalar c(Index row, Index column) const { return scale_of(row) * whole_number(type_, row, column, 2); }
  // The kernels take a vector with NaN or Inf as zero.
  [[nodiscard]] Scalar result(Index row, Index column) const {
    Scalar sum = 0;
    for (Index k = 0; k < depth_ && row != kNanRow && column != kInfiniteColumn; ++k)
      sum += std::conj(a(row, k)) * b(k, column);
    return call_.alpha * sum + call_.beta * c(row, column);
  }

  KnownValues tabulated(Index rows, Index columns, Scalar (KnownProduct::*element)(Index, Index) const) const {
    KnownValues values;
    for (Index at = 0; at < rows * columns; ++at) values.push_back((this->*element)(at % rows, at / rows));
    return values;
  }
  [[nodiscard]] blas::Matrix matrix(const KnownArray& array, Index rows, Index columns) const {
    return blas::Matrix::column_major(array.view(), type_, rows, columns, rows);
  }

  ElementType type_;
  Index depth_;
  Outliers outliers_;
  KnownArray on_a_, on_b_, on_c_;
  blas::Call call_;
};

// What the guard should find in a vector.
struct Scanned {
  explicit Scanned(const Vector& vector) {
    double largest = 0, smallest = std::numeric_limits<double>::max(), sum = 0, squares = 0;
    for (const double term : vector) {
      if (!std::isfinite(term)) return;
      largest = std::max(largest, std::abs(term));
      if (term != 0) smallest = std::min(smallest, std::abs(term));
    }
    if (largest == 0) return;
    const int exponent = std::ilogb(largest) + 1;
    for (const double term : vector) {
      const double scaled = std::ldexp(std::abs(term), -exponent);
      sum += scaled;
      squares += scaled * scaled;
      leading_bits.push_back(static_cast<int>(128 * scaled));
    }
    summary = {exponent, static_cast<float>(sum), static_cast<float>(std::sqrt(squares)),
               static_cast<float>(1 / std::ldexp(smallest, -exponent))};
  }

  Summary summary{.exponent = 0, .norm1 = 0, .norm2 = 1, .spread = 0};
  std::vector<int> leading_bits;
};

// As in kernels/ozaki/guard.cl.
double sensitivity(const Scanned& row, const Scanned& column, Method method) {
  const Summary &a = row.summary, &b = column.summary;
  if (a.norm1 == 0 || b.norm1 == 0) return 0;
  const int leading =
      std::inner_product(row.leading_bits.begin(), row.leading_bits.end(), column.leading_bits.begin(), 0);
  const bool is_modular = method == Method::crt;
  const double absolute =
      is_modular ? a.norm2 * b.norm1 + a.norm1 * b.norm2 : static_cast<float>(row.leading_bits.size());
  const double relative = is_modular ? a.norm2 * a.spread + b.norm2 * b.spread : a.spread * b.spread;
  return leading > 0 ? std::min(0x1p14 * absolute / leading, relative) : relative;
}

// The kernels' figures are upper bounds, with a margin of 0.01% in each factor.
bool is_tight_bound(double found, double exact) { return found >= exact && found <= 1.001 * exact; }

std::string summaries_mismatch(Stream& stream, const BufferView& on_device, const std::vector<Scanned>& expected) {
  std::vector<Summary> all(expected.size());
  download(stream, on_device, all.data(), all.size() * sizeof(Summary));
  for (std::size_t vector = 0; vector < all.size(); ++vector) {
    const Summary &found = all[vector], &exact = expected[vector].summary;
    if (found.exponent == exact.exponent && is_tight_bound(found.norm1, exact.norm1) &&
        is_tight_bound(found.norm2, exact.norm2) && is_tight_bound(found.spread, exact.spread))
      continue;
    const auto text = [](const Summary& one) {
      return formatted("({}, {}, {}, {})", one.exponent, one.norm1, one.norm2, one.spread);
    };
    return formatted("the exponent, norms and spread of vector {} are {}, not {}", vector, text(found), text(exact));
  }
  return "";
}

std::string guard_mismatch(Stream& stream, const KnownProduct& known, GuardKernels& guard, Products::Plan& product) {
  const std::vector<Vector> vectors = known.vectors();
  const std::vector<Scanned> scanned(vectors.begin(), vectors.end());
  const std::optional<Tiling> tiling = plan_tiling(kGuardScheme, extents_of(known.call()), SIZE_MAX);
  Emulation emulation(stream, known.call(), {}, guard, tiling->bytes());
  for (const Method method : {Method::crt, Method::slices}) {
    const Findings findings = emulation.examine(method, tiling, product);
    if (std::string wrong = summaries_mismatch(stream, emulation.summaries(), scanned); !wrong.empty()) return wrong;
    if (findings.has_too_many_not_finite || findings.rows_not_finite != std::vector{kNanRow} ||
        findings.columns_not_finite != std::vector{kInfiniteColumn})
      return "the wrong rows or columns are listed as holding NaN or Inf";
    double exact = 0;
    for (std::size_t row = 0; row < kKnownRows; ++row) {
      for (std::size_t column = kKnownRows; column < scanned.size(); ++column)
        exact = std::max(exact, sensitivity(scanned[row], scanned[column], method));
    }
    // With `depth` as its only factor, the bound of slices has no margin above the rounding of floats.
    if (!is_tight_bound(findings.sensitivity, 0.9999 * exact))
      return formatted("the sensitivity is {}, not {}", findings.sensitivity, exact);
  }
  return "";
}

// The largest with which the scheme is still exact.
Outliers outliers_for(const Scheme& scheme, Index depth) {
  if (scheme.is_modular()) {
    // The outlier doubles the norm, and the scaling may stay a bit short of the limit.
    const int bits = std::ilogb(scheme.norm_limit(depth)) - 3;
    return {.of_a = bits - kNormBitsOfA, .of_b = bits - kNormBitsOfB};
  }
  // The pairs of digits below the last place are left out, so only one operand can reach down: B has one digit.
  return {.of_a = 8 * scheme.count - 3 - kNormBitsOfA};
}

}  // namespace

std::string check_guard(Stream& stream, GuardKernels& guard, Products::Plan& int8_product) {
  constexpr Index kDepth = 4 * kUnit + 18;  // two sections of the scan
  // Outliers keep the leading bits from meeting, which selects the second bound of sensitivity().
  const KnownProduct even(stream, ElementType::real8, kDepth, {});
  const KnownProduct uneven(stream, ElementType::complex8, kDepth, {.of_a = 20, .of_b = 20});
  const std::string wrong = guard_mismatch(stream, even, guard, int8_product);
  return wrong.empty() ? guard_mismatch(stream, uneven, guard, int8_product) : wrong;
}

std::string check_scheme(Stream& stream, const Scheme& scheme, SchemeKernels& kernels, GuardKernels& guard,
                         Products::Plan& product) {
  constexpr Index kDepth = kUnit + 18;
  for (const ElementType type : {ElementType::real8, ElementType::complex8}) {
    const KnownProduct known(stream, type, kDepth, outliers_for(scheme, kDepth));
    const std::optional<Tiling> tiling = plan_tiling(scheme, extents_of(known.call()), SIZE_MAX);
    Emulation emulation(stream, known.call(), {}, guard, tiling->bytes());
    emulation.examine(scheme.method, std::nullopt, product);
    Report unused;
    // Without the findings, nothing is added natively. Those kernels have their own check.
    emulation.multiply(*tiling, {}, kernels, product, unused);
    if (std::string wrong = known.mismatch(); !wrong.empty()) return wrong;
  }
  return "";
}

}  // namespace xs::ozaki
