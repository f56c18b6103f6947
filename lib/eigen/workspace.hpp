// What all steps of one eigenproblem share: the stream, the kernels and the scratch matrices.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "blas/blas.hpp"
#include "eigen/solver.hpp"

namespace xs::eigen {

using blas::Matrix;

enum class Image { lower, both };

class Workspace {
 public:
  // For matrices of an order of 1 or more. It refuses to take more than `cap` bytes. `plan` must outlive it.
  Workspace(Stream& stream, Solver::Plan& plan, Index order, const Tuning& tuning, std::size_t cap);

  // The machine epsilon of the element type.
  [[nodiscard]] double epsilon() const { return is_double(type) ? 0x1p-52 : 0x1p-23; }

  // A matrix of n rows, with the leading dimension `ld`. It lives as long as the workspace.
  Matrix take(Index columns);
  Matrix take_square() { return take(n); }
  // A part of a matrix's memory as a matrix of another shape, without padding.
  [[nodiscard]] Matrix packed(const Matrix& memory, Index rows, Index columns) const;

  // For a matrix without padding. Both are complete on return.
  void send(std::span<const double> values, const Matrix& to) const;
  [[nodiscard]] std::vector<double> fetch(const Matrix& from) const;

  // With a work-item for each of `items`.
  template <class... Arguments>
  void launch(Kernel& kernel, Index items, const Arguments&... arguments) const {
    kernel.launch(stream, {static_cast<std::size_t>(ceil_div(items, kGroup)), kGroup}, nullptr, arguments...);
  }

  // to = 2^exponent from, in the lower triangle, and with Image::both in its mirror image too.
  void copy_lower(const Matrix& from, const Matrix& to, Image image = Image::lower, int exponent = 0) const;

  Stream& stream;
  const ElementType type;
  const int n;
  const Index ld;
  const Tuning tuning;
  Solver::Plan& kernels;

 private:
  std::deque<Scratch> scratch_;
  std::size_t cap_, bytes_ = 0;
};

inline Array array_of(const Matrix& matrix) { return {matrix.data, size_of(matrix.type)}; }

// Values as the device holds them.
std::vector<std::byte> encoded(std::span<const double> values, ElementType type);

}  // namespace xs::eigen
