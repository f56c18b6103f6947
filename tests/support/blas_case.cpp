#include "support/blas_case.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <deque>
#include <limits>

#include "runtime/memory/memory.hpp"
#include "runtime/memory/transfer.hpp"
#include "support/format.hpp"

namespace xs::test {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

void store(std::byte* place, ElementType type, blas::Scalar value) {
  const std::complex<float> narrow(value);
  std::memcpy(place, is_double(type) ? static_cast<const void*>(&value) : &narrow, size_of(type));
}

long double magnitude_of(std::complex<long double> x) { return __builtin_fabsl(x.real()) + __builtin_fabsl(x.imag()); }

}  // namespace

BlasCase::BlasCase(const Arguments& given, Index first, unsigned seed) : arguments(given), offset(first) {
  const Routine routine = arguments.routine;
  const Index m = arguments.m, n = arguments.n, k = arguments.k, order = arguments.is_on_right ? n : m;
  const auto before = [](Operation operation, Index rows, Index columns) {
    return operation == Operation::none ? Shape{rows, columns} : Shape{columns, rows};
  };
  const Shape x_by_y = before(arguments.on_a, n, m), factor = before(arguments.on_a, n, k);
  if (routine == Routine::axpy) shapes_ = {Shape{n, 1, true}, {}, {n, 1, true}};
  if (routine == Routine::gemv) shapes_ = {Shape{m, n}, {x_by_y.rows, 1, true}, {x_by_y.columns, 1, true}};
  if (routine == Routine::gemm) shapes_ = {before(arguments.on_a, m, k), before(arguments.on_b, k, n), {m, n}};
  if (is_symmetric_product(routine)) shapes_ = {Shape{order, order}, {m, n}, {m, n}};
  if (is_rank_update(routine)) shapes_ = {factor, has_b(routine) ? factor : Shape{}, {n, n}};
  if (is_triangular(routine)) shapes_ = {Shape{order, order}, {}, {m, n}};
  std::mt19937_64 random(seed);
  for (std::size_t operand = 0; operand < 3; ++operand) fill(operand, random);
}

void BlasCase::fill(std::size_t operand, std::mt19937_64& random) {
  const Shape shape = shapes_[operand];
  const Routine routine = arguments.routine;
  const ElementType type = arguments.type;
  Index& stride = arguments.strides[operand];
  if (!shape.is_vector) stride += std::max<Index>(1, arguments.is_row_major ? shape.columns : shape.rows);
  std::size_t size = static_cast<std::size_t>(offset) + 1;
  if (shape.rows > 0 && shape.columns > 0)
    size = 1 + std::max(index_of(operand, 0, 0), index_of(operand, shape.rows - 1, shape.columns - 1));
  Bytes& array = arrays[operand];
  array.resize(size * size_of(type));
  for (std::size_t index = 0; index < size; ++index) store(&array[index * size_of(type)], type, {kNaN, kNaN});

  if ((operand < 2 || is_triangular(routine)) ? arguments.alpha == 0.0 : arguments.beta == 0.0) return;
  const bool is_triangle = operand == (is_rank_update(routine) ? 2 : 0) && routine > Routine::gemm;
  const auto draw = [&] { return static_cast<double>(static_cast<long>(random())) * 0x1p-63; };
  for (Index j = 0; j < shape.columns; ++j) {
    for (Index i = 0; i < shape.rows; ++i) {
      blas::Scalar value(draw(), draw());
      if (is_triangle && (!is_in_triangle(i, j) || (i == j && arguments.has_unit_diagonal))) continue;
      // A random triangle's inverse overflows.
      if (is_triangle && routine == Routine::trsm)
        value = i == j ? value + 2.0 : value * (3.0 / static_cast<double>(shape.rows + 3));
      if (is_triangle && i == j && is_hermitian(routine)) value.imag(kNaN);
      store(&array[index_of(operand, i, j) * size_of(type)], type, value);
    }
  }
}

std::size_t BlasCase::index_of(std::size_t operand, Index i, Index j) const {
  const Index stride = arguments.strides[operand];
  if (shapes_[operand].is_vector)
    return static_cast<std::size_t>(offset + (stride > 0 ? i : i + 1 - shapes_[operand].rows) * stride);
  return static_cast<std::size_t>(offset + (arguments.is_row_major ? i * stride + j : i + j * stride));
}

BlasCase::Wide BlasCase::load(const Bytes& array, std::size_t operand, Index i, Index j) const {
  const std::size_t size = size_of(arguments.type);
  double wide[2] = {};
  float narrow[2] = {};
  std::memcpy(is_double(arguments.type) ? static_cast<void*>(wide) : narrow,
              array.data() + index_of(operand, i, j) * size, size);
  return is_double(arguments.type) ? Wide(wide[0], wide[1]) : Wide(narrow[0], narrow[1]);
}

BlasCase::Wide BlasCase::applied(std::size_t operand, Operation operation, Index i, Index j) const {
  if (operation == Operation::none) return load(arrays[operand], operand, i, j);
  const Wide value = load(arrays[operand], operand, j, i);
  return operation == Operation::adjoint ? std::conj(value) : value;
}

bool BlasCase::is_in_triangle(Index i, Index j) const { return arguments.triangle.lowest == 0 ? i >= j : i <= j; }

// op(A) of the routines whose A is square.
BlasCase::Wide BlasCase::structured_a(Index i, Index j) const {
  if (is_triangular(arguments.routine)) {
    if (i == j && arguments.has_unit_diagonal) return 1;
    return (arguments.on_a == Operation::none ? is_in_triangle(i, j) : is_in_triangle(j, i))
               ? applied(0, arguments.on_a, i, j)
               : 0;
  }
  if (arguments.routine == Routine::hemm && i == j) return load(arrays[0], 0, i, i).real();
  const Operation reflection = arguments.routine == Routine::hemm ? Operation::adjoint : Operation::transpose;
  return applied(0, is_in_triangle(i, j) ? Operation::none : reflection, i, j);
}

void BlasCase::Sum::add(Wide factor, Wide left, Wide right) {
  value += factor * left * right;
  magnitude += magnitude_of(factor) * magnitude_of(left) * magnitude_of(right);
}

// For trsm it is op(A) times the solution, which must give alpha B.
BlasCase::Sum BlasCase::product(const Bytes& result, Index i, Index j) const {
  const Routine routine = arguments.routine;
  const Wide alpha = arguments.alpha;
  Sum sum;
  if (alpha == 0.0L) return sum;
  if (routine == Routine::axpy) sum.add(alpha, load(arrays[0], 0, i, 0), 1);
  for (Index p = 0; routine == Routine::gemv && p < shapes_[1].rows; ++p)
    sum.add(alpha, applied(0, arguments.on_a, i, p), load(arrays[1], 1, p, 0));
  for (Index p = 0; routine == Routine::gemm && p < arguments.k; ++p)
    sum.add(alpha, applied(0, arguments.on_a, i, p), applied(1, arguments.on_b, p, j));
  if (is_rank_update(routine)) {
    const Operation turn = is_hermitian(routine) ? Operation::adjoint : Operation::transpose;
    const Operation left = arguments.on_a == Operation::none ? Operation::none : turn,
                    right = left == turn ? Operation::none : turn;
    for (Index p = 0; p < arguments.k; ++p) {
      sum.add(alpha, applied(0, left, i, p), applied(has_b(routine) ? 1 : 0, right, p, j));
      if (has_b(routine))
        sum.add(is_hermitian(routine) ? std::conj(alpha) : alpha, applied(1, left, i, p), applied(0, right, p, j));
    }
  } else if (routine > Routine::gemm) {
    const std::size_t other = is_triangular(routine) ? 2 : 1;
    const Bytes& array = routine == Routine::trsm ? result : arrays[other];
    for (Index p = 0; p < shapes_[0].rows; ++p) {
      sum.add(routine == Routine::trsm ? 1 : alpha, arguments.is_on_right ? structured_a(p, j) : structured_a(i, p),
              arguments.is_on_right ? load(array, other, i, p) : load(array, other, p, j));
    }
  }
  return sum;
}

void BlasCase::expect_right(const Bytes& result) const {
  const Routine routine = arguments.routine;
  const std::size_t size = size_of(arguments.type);
  ASSERT_EQ(result.size(), arrays[2].size());
  const Index terms = routine == Routine::axpy ? 1 : std::max(shapes_[0].rows, shapes_[0].columns);
  // Rounding errors add up like a random walk, which this leaves ample room for; a lost bit of the inputs does not.
  const long double tolerance =
      (8 + 2 * std::sqrt(static_cast<long double>(terms))) * (is_double(arguments.type) ? 0x1p-53L : 0x1p-24L);
  const bool has_no_product = arguments.alpha == 0.0 || shapes_[0].rows * shapes_[0].columns == 0;
  const bool is_untouched = !is_triangular(routine) && has_no_product &&
                            (arguments.beta == 1.0 || (routine == Routine::gemv && arguments.m * arguments.n == 0));
  // A large result is sampled, but every element of it must have been replaced by a number.
  const Index stride = shapes_[2].rows * shapes_[2].columns * terms / 60000 | 1;
  Bytes rest = result;
  for (Index j = 0, count = 0; j < shapes_[2].columns && !is_untouched; ++j) {
    for (Index i = 0; i < shapes_[2].rows; ++i) {
      if (is_rank_update(routine) && !is_in_triangle(i, j)) continue;
      std::memcpy(&rest[index_of(2, i, j) * size], &arrays[2][index_of(2, i, j) * size], size);
      Wide actual = load(result, 2, i, j), old = load(arrays[2], 2, i, j);
      ASSERT_TRUE(actual == actual && actual != old) << describe(arguments) << " at " << i << ", " << j;
      if (++count % stride != 0 && (i + 1 < shapes_[2].rows || j + 1 < shapes_[2].columns)) continue;
      Sum sum = product(result, i, j);
      if (is_rank_update(routine) && is_hermitian(routine) && i == j) {
        ASSERT_EQ(actual.imag(), 0) << describe(arguments);
        old.imag(0);
      }
      if (!is_triangular(routine) && arguments.beta != 0.0) sum.add(arguments.beta, old, 1);
      if (routine == Routine::trsm && arguments.alpha != 0.0) actual = Wide(arguments.alpha) * old;
      ASSERT_LE(magnitude_of(actual - sum.value), tolerance * sum.magnitude)
          << describe(arguments) << " at " << i << ", " << j;
    }
  }
  EXPECT_TRUE(rest == arrays[2]) << describe(arguments) << " wrote outside its result";
}

void BlasCase::check_on_device(Stream& stream, const std::function<void(const std::array<void*, 3>&)>& run) const {
  std::deque<OwnedMemory> copies;
  std::array<void*, 3> operands{};
  for (std::size_t operand = 0; operand < 3; ++operand) {
    const OwnedMemory& copy = copies.emplace_back(stream.device(), arrays[operand].size());
    upload(stream, arrays[operand].data(), copy.view(), arrays[operand].size());
    operands[operand] = static_cast<std::byte*>(copy.get()) + offset_bytes();
  }
  run(operands);
  Bytes result(arrays[2].size());
  download(stream, copies[2].view(), result.data(), result.size());
  expect_right(result);
}

blas::Call BlasCase::call_on(const std::array<void*, 3>& operands) const {
  const auto view = [&](std::size_t operand) { return memory().view(operands[operand], 0, "the operand"); };
  return normal_form(arguments, std::array{view(0), view(1), view(2)});
}

blas::CblasFlags BlasCase::flags() const {
  return {arguments.is_row_major ? 101 : 102,
          arguments.is_on_right ? 142 : 141,
          arguments.triangle == blas::kLower ? 122 : 121,
          111 + static_cast<int>(arguments.on_a),
          arguments.has_unit_diagonal ? 132 : 131,
          111 + static_cast<int>(arguments.on_b)};
}

Bytes BlasCase::scalar(blas::Scalar value) const {
  Bytes bytes(size_of(arguments.type));
  store(bytes.data(), arguments.type, value);
  return bytes;
}

std::string describe(const Arguments& a) {
  return formatted("{}{} {}x{}x{} {}{}{}{}{}{} alpha {} beta {} strides {} {} {}", name_of(a.type), name_of(a.routine),
                   a.m, a.n, a.k, a.is_row_major ? "row-major " : "", a.is_on_right ? "right " : "",
                   a.triangle == blas::kLower ? "lower " : "", a.has_unit_diagonal ? "unit " : "",
                   "NTC"[static_cast<int>(a.on_a)], "NTC"[static_cast<int>(a.on_b)], a.alpha.real(), a.beta.real(),
                   a.strides[0], a.strides[1], a.strides[2]);
}

std::vector<Routine> routines_for(ElementType type) {
  std::vector<Routine> all;
  for (int index = 0; index <= static_cast<int>(Routine::trsm); ++index) {
    if (is_complex(type) || !is_hermitian(static_cast<Routine>(index))) all.push_back(static_cast<Routine>(index));
  }
  return all;
}

std::vector<Arguments> every_form(Routine routine, ElementType type, Index m, Index n, Index k) {
  const bool has_side = is_symmetric_product(routine) || is_triangular(routine),
             has_k = routine == Routine::gemm || is_rank_update(routine);
  const bool has_m = routine != Routine::axpy && !is_rank_update(routine);
  const std::array<int, 6> counts = {2,
                                     has_side ? 2 : 1,
                                     routine > Routine::gemm ? 2 : 1,
                                     is_symmetric_product(routine) ? 1 : 3,
                                     routine == Routine::gemm ? 3 : 1,
                                     is_triangular(routine) ? 2 : 1};
  std::mt19937 random(static_cast<unsigned>(m + n + k));
  std::vector<Arguments> all;
  for (int number = 0;; ++number) {
    std::array<int, 6> pick{};
    int rest = number;
    for (std::size_t index = 0; index < pick.size(); rest /= counts[index++]) pick[index] = rest % counts[index];
    if (rest > 0) return all;
    Arguments a{routine,
                type,
                pick[0] == 1,
                pick[1] == 1,
                routine <= Routine::gemm ? blas::kWhole
                : pick[2] == 1           ? blas::kLower
                                         : blas::kUpper,
                routine == Routine::axpy ? Operation::none : static_cast<Operation>(pick[3]),
                static_cast<Operation>(pick[4]),
                pick[5] == 1,
                has_m ? m : 1,
                n,
                has_k ? k : 1};
    const bool has_real_beta = !is_complex(type) || routine == Routine::herk || routine == Routine::her2k;
    a.alpha = {-0.71875, !is_complex(type) || routine == Routine::herk ? 0 : 0.40625};
    a.beta = random() % 3 == 0 ? 0 : blas::Scalar(1.34375, has_real_beta ? 0 : -0.59375);
    if (routine == Routine::axpy || is_triangular(routine)) a.beta = 1;
    for (std::size_t operand = 0; operand < 3; ++operand) {
      const bool is_vector = routine == Routine::axpy || (routine == Routine::gemv && operand > 0);
      a.strides[operand] = (is_vector ? std::array<Index, 3>{1, 3, -2} : std::array<Index, 3>{0, 0, 3})[random() % 3];
    }
    all.push_back(a);
  }
}

}  // namespace xs::test
