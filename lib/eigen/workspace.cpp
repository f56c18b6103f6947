#include "eigen/workspace.hpp"

#include "runtime/error.hpp"
#include "runtime/memory/transfer.hpp"
#include "support/text.hpp"

namespace xs::eigen {
namespace {

// Neighbouring work-items load 16 adjacent rows, so each column starts at a multiple of 16.
Index leading_dimension(Index n) {
  constexpr Index kAlignment = 16;
  return ceil_div(n, kAlignment) * kAlignment;
}

}  // namespace

Workspace::Workspace(Stream& stream, Solver::Plan& plan, Index order, const Tuning& tuning, std::size_t cap)
    : stream(stream),
      type(plan.problem.type),
      n(static_cast<int>(order)),
      ld(leading_dimension(order)),
      tuning(tuning),
      kernels(plan),
      cap_(cap) {}

Matrix Workspace::take(Index columns) {
  const std::size_t bytes = static_cast<std::size_t>(ld * columns) * size_of(type);
  bytes_ += bytes;
  if (bytes_ > cap_) {
    fail(Status::out_of_memory, "an eigenproblem of order {} needs more scratch memory than LIBXSTREAM_WORKSPACE, {}",
         n, describe_bytes(cap_));
  }
  return Matrix::column_major(scratch_.emplace_back(stream, bytes).view(), type, n, columns, ld);
}

Matrix Workspace::packed(const Matrix& memory, Index rows, Index columns) const {
  return Matrix::column_major(memory.data, type, rows, columns, rows);
}

void Workspace::send(std::span<const double> values, const Matrix& to) const {
  const std::vector<std::byte> bytes = encoded(values, type);
  upload(stream, bytes.data(), to.data, bytes.size());
}

std::vector<double> Workspace::fetch(const Matrix& from) const {
  const auto fetch_as = [&]<class Real>(Real) {
    std::vector<Real> values(static_cast<std::size_t>(from.rows * from.columns));
    download(stream, from.data, values.data(), from.packed_bytes());
    return std::vector<double>(values.begin(), values.end());
  };
  return is_double(type) ? fetch_as(0.0) : fetch_as(0.0F);
}

void Workspace::copy_lower(const Matrix& from, const Matrix& to, Image image, int exponent) const {
  launch(kernels.copy_lower, Index{n} * n, array_of(from), from.column_stride, array_of(to), to.column_stride, n,
         exponent, static_cast<int>(image == Image::both));
}

std::vector<std::byte> encoded(std::span<const double> values, ElementType type) {
  const std::vector<float> narrow =
      is_double(type) ? std::vector<float>() : std::vector<float>(values.begin(), values.end());
  const auto bytes = is_double(type) ? std::as_bytes(values) : std::as_bytes(std::span(narrow));
  return {bytes.begin(), bytes.end()};
}

}  // namespace xs::eigen
