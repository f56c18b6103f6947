#include "eigen/solver.hpp"

#include <bit>
#include <cmath>
#include <cstring>

#include "blas/host_transfer.hpp"
#include "eigen/steps.hpp"
#include "runtime/device/device.hpp"
#include "runtime/error.hpp"
#include "runtime/profile/profile.hpp"

namespace xs::eigen {
namespace {

using blas::HostMatrix;
using blas::Routine;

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
void solve_anywhere(Stream& stream, Selector<Solver>& selector, const ProblemIn<Place>& problem, const Tuning& tuning) {
  if (problem.a.is_empty()) return;
  // The selector would only say that no variant runs.
  const std::string reason = unsupported_reason<Solver>("portable", stream.device().info(), {problem.a.type});
  if (!reason.empty()) fail(Status::unsupported, "the eigensolver cannot run: {}", reason);
  const auto plan = selector.get({problem.a.type});
  Workspace work(stream, *plan, problem.a.rows, tuning, settings().workspace.value_or(SIZE_MAX));
  CountedCall counted(usage_of(stream, work.type, work.n, problem.b.has_value()));
  const UnprofiledScope unprofiled;
  const Matrix a = work.take_square();
  const std::optional<Matrix> b = problem.b ? std::optional(work.take_square()) : std::nullopt;
  load(work, problem.a, a);
  if (b) load(work, *problem.b, *b);
  store(work, solve_in_place(work, a, b), b, problem);
  // In units of n^3 flops: 4/3 to reduce, 4/3 to merge and 2 to transform back; with B, 1/3 to factor and 3 to solve.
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

void solve(Stream& stream, Selector<Solver>& selector, const Problem& problem, const Tuning& tuning) {
  solve_anywhere(stream, selector, problem, tuning);
}

void solve(Stream& stream, const Problem& problem, const Tuning& tuning) {
  solve(stream, stream.device().state<Selector<Solver>>(), problem, tuning);
}

void solve(Stream& stream, Selector<Solver>& selector, const HostProblem& problem, const Tuning& tuning) {
  solve_anywhere(stream, selector, problem, tuning);
}

void solve(Stream& stream, const HostProblem& problem, const Tuning& tuning) {
  solve(stream, stream.device().state<Selector<Solver>>(), problem, tuning);
}

}  // namespace xs::eigen
