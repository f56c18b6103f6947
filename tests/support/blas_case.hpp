// A BLAS call on random data, and a reference that follows the standard's formulas in long double. It shares nothing
// with the library but the struct of arguments.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "blas/arguments.hpp"
#include "runtime/stream/stream.hpp"

namespace xs::test {

using blas::Arguments;
using blas::Index;
using blas::Operation;
using blas::Routine;
using Bytes = std::vector<std::byte>;

class BlasCase {
 public:
  // `given.strides` are what is added to the least leading dimensions, or the increments themselves. All that the
  // routine must not read is NaN. Each operand begins `first` elements into its array.
  explicit BlasCase(const Arguments& given, Index first = 1, unsigned seed = 1);

  // Elements of the result are within the error bound, and all else has the same bits as before.
  void expect_right(const Bytes& result) const;
  [[nodiscard]] std::size_t offset_bytes() const { return static_cast<std::size_t>(offset) * size_of(arguments.type); }
  // As the flags of CBLAS, and the scalars as the routine takes them.
  [[nodiscard]] blas::CblasFlags flags() const;
  [[nodiscard]] Bytes scalar(blas::Scalar value) const;

  // Uploads the arrays, lets `run` work on pointers to the operands, and checks the result.
  void check_on_device(Stream& stream, const std::function<void(const std::array<void*, 3>&)>& run) const;
  // The call on those pointers, in normal form.
  [[nodiscard]] blas::Call call_on(const std::array<void*, 3>& operands) const;

  Arguments arguments;
  Index offset;
  std::array<Bytes, 3> arrays;

 private:
  using Wide = std::complex<long double>;
  struct Shape {
    Index rows = 0, columns = 0;
    bool is_vector = false;
  };
  struct Sum {
    Wide value = 0;
    long double magnitude = 0;
    void add(Wide factor, Wide left, Wide right);
  };

  [[nodiscard]] std::size_t index_of(std::size_t operand, Index i, Index j) const;
  [[nodiscard]] Wide load(const Bytes& array, std::size_t operand, Index i, Index j) const;
  [[nodiscard]] Wide applied(std::size_t operand, Operation operation, Index i, Index j) const;
  [[nodiscard]] Wide structured_a(Index i, Index j) const;
  [[nodiscard]] bool is_in_triangle(Index i, Index j) const;
  [[nodiscard]] Sum product(const Bytes& result, Index i, Index j) const;
  void fill(std::size_t operand, std::mt19937_64& random);

  std::array<Shape, 3> shapes_;
};

std::string describe(const Arguments& arguments);

std::vector<Routine> routines_for(ElementType type);

// The routine with every layout, side, triangle, transpose and diagonal that it has. Scalars, paddings and
// increments vary between them.
std::vector<Arguments> every_form(Routine routine, ElementType type, Index m, Index n, Index k);

}  // namespace xs::test
