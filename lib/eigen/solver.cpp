#include "eigen/solver.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "blas/host_transfer.hpp"
#include "eigen/divide_and_conquer.hpp"
#include "eigen/generalized.hpp"
#include "runtime/device/device.hpp"
#include "runtime/error.hpp"
#include "runtime/profile/profile.hpp"
#include "runtime/stream/event.hpp"

namespace xs::eigen {
namespace {

using blas::HostMatrix;
using blas::Routine;

// The largest magnitude in the lower triangle, and the first row that has it, counted from 1.
struct Largest {
  double magnitude;
  std::ptrdiff_t row;
};

Largest measure(Workspace& work, const Matrix& a, const Matrix& spare) {
  work.launch(work.kernels.measure_rows, work.n, array_of(a), work.ld, work.n, array_of(spare));
  const std::vector<double> rows = work.fetch(spare.column_block(0, 1));
  const auto largest = std::max_element(rows.begin(), rows.end());
  return {*largest, largest - rows.begin() + 1};
}

double finite_magnitude(Workspace& work, const Matrix& a, const Matrix& spare, const char* name) {
  const Largest largest = measure(work, a, spare);
  if (std::isinf(largest.magnitude)) {
    fail(Status::argument, "{} has a NaN or an infinity in row {} of {}", name, largest.row, work.n);
  }
  return largest.magnitude;
}

void scale_back(std::vector<double>& values, int exponent, ElementType type) {
  const double limit = is_double(type) ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
  for (double& value : values) {
    value = std::ldexp(value, exponent);
    if (std::abs(value) > limit) fail(Status::argument, "the eigenvalues overflow: scale A down");
  }
}

struct Solution {
  std::vector<double> values;
  Matrix vectors;
};

// `a` and `b` are the workspace's.
Solution solve_in_place(Workspace& work, const Matrix& a, const std::optional<Matrix>& b) {
  std::array squares = {work.take_square(), work.take_square(), work.take_square()};
  double magnitude = finite_magnitude(work, a, squares[0], "A");
  std::optional<Scaling> scaling;
  if (b) {
    finite_magnitude(work, *b, squares[0], "B");
    scaling = reduce_to_standard(work, a, *b, squares[0]);
    magnitude = measure(work, a, squares[0]).magnitude;
    if (std::isinf(magnitude)) fail(Status::argument, "the eigenvalues overflow: B is too nearly singular beside A");
  }
  const int exponent = magnitude > 0 ? std::ilogb(magnitude) : 0;
  work.copy_lower(a, a, Image::lower, -exponent);

  std::vector<double> values = solve_tridiagonal(work, tridiagonalize(work, a), squares);
  scale_back(values, exponent - (scaling ? scaling->exponent : 0), work.type);
  apply_reflectors(work, a, squares[0], squares[1], squares[2]);
  if (b) transform_back(work, *scaling, *b, squares[0]);
  work.stream.synchronize();
  return {std::move(values), squares[0]};
}

void load(Workspace& work, const Matrix& from, const Matrix& to) { work.copy_lower(from, to); }
void load(Workspace& work, const HostMatrix& from, const Matrix& to) {
  blas::upload(work.stream, from, to, blas::kLower);
}

void store(Workspace& work, const Solution& solution, const std::optional<Matrix>& cholesky, const Problem& problem) {
  blas::run(work.stream, {Routine::axpy, 1, solution.vectors, {}, 0, problem.a});
  try {
    if (problem.b) work.copy_lower(*cholesky, *problem.b);
    work.send(solution.values, Matrix::column_major(problem.w, work.type, work.n, 1, work.n));
  } catch (const std::exception&) {
    work.stream.lose_work(current_error().what());  // A is overwritten
  }
  work.stream.synchronize();
}

void store(Workspace& work, const Solution& solution, const std::optional<Matrix>& cholesky,
           const HostProblem& problem) {
  const std::vector<std::byte> values = encoded(solution.values, work.type);
  std::vector<blas::Download> downloads = {{solution.vectors, problem.a}};
  if (problem.b) downloads.push_back({*cholesky, *problem.b, blas::kLower});
  blas::download(work.stream, downloads);
  std::memcpy(problem.w.pointer, values.data(), values.size());
}

Usage* usage_of(const Stream& stream, ElementType type, Index n, bool is_generalized) {
  if (!is_profiling()) return nullptr;
  return profile().usage({is_generalized ? "sygvd" : "syevd", stream.device().info().name, std::string(name_of(type)),
                          formatted("<= {}", std::bit_ceil(static_cast<std::size_t>(n))), "portable"});
}

template <class Place>
void solve_anywhere(Stream& stream, const ProblemIn<Place>& problem, const Tuning& tuning) {
  if (problem.a.is_empty()) return;
  Workspace work(stream, problem.a.type, problem.a.rows, tuning);
  CountedCall counted(usage_of(stream, work.type, work.n, problem.b.has_value()));
  const UnprofiledScope unprofiled;
  const Matrix a = work.take_square();
  const std::optional<Matrix> b = problem.b ? std::optional(work.take_square()) : std::nullopt;
  mark_for_timing(stream, counted.first_event());
  load(work, problem.a, a);
  if (b) load(work, *problem.b, *b);
  store(work, solve_in_place(work, a, b), b, problem);
  mark_for_timing(stream, counted.event());
  // 4/3 to reduce, 4/3 to merge and 2 to transform back; with B, 1/3 to factor and 3 to solve.
  counted.commit({.flops = (b ? 24 : 14) * std::pow(work.n, 3) / 3,
                  .bytes = (b ? 2.5 : 1.5) * static_cast<double>(problem.a.packed_bytes())});
}

}  // namespace

std::size_t checked_bytes(ElementType type, Index n, Index leading, const char* name) {
  // The count of tiles must fit 32 bits, and the bytes 64. No device holds that much.
  constexpr Index kLargestOrder = Index{1} << 20U, kLargestLeading = Index{1} << 39U;
  if (is_complex(type)) fail(Status::unsupported, "the eigensolver takes real matrices only");
  if (n < 0 || n > kLargestOrder) fail(Status::argument, "n is {}, but must be from 0 to {}", n, kLargestOrder);
  if (leading < n || leading > kLargestLeading) {
    fail(Status::argument, "the leading dimension of {} is {}, which does not fit n = {}", name, leading, n);
  }
  return n == 0 ? 0 : static_cast<std::size_t>((n - 1) * leading + n) * size_of(type);
}

void solve(Stream& stream, const Problem& problem, const Tuning& tuning) { solve_anywhere(stream, problem, tuning); }

void solve(Stream& stream, const HostProblem& problem, const Tuning& tuning) {
  solve_anywhere(stream, problem, tuning);
}

}  // namespace xs::eigen
