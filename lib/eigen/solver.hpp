// All eigenvalues and eigenvectors of real symmetric matrices.
#pragma once

#include <optional>

#include "blas/matrix.hpp"
#include "eigen/family.hpp"

namespace xs::eigen {

using blas::Index;

// Any values give right results. Tests and the first-use check set small ones, to reach every path with a small matrix.
struct Tuning {
  // Columns between two updates of the trailing matrix, 2 or more. The update gains from depth, but each column must
  // be corrected for all earlier ones of its panel.
  int panel = 32;
  // Reflectors that are applied to the eigenvectors together, which is the depth of those GEMMs.
  int reflectors = 256;
  // Up to this order, one launch does all merges of a level. Larger ones are worth a GEMM each.
  int small_merge = 256;
  // Every work-group of finish_column adds up the terms of x'Ax, 2048 of them in one batch of loads. If there are more,
  // a launch of its own folds them first.
  int most_sums = 2048;
  // For one root. Bisection alone would converge sooner, so more means a failure.
  int most_iterations = 200;
};

// A x = w x, or A x = w B x. The matrices are square and column-major, and only their lower triangles are read.
template <class Place>
struct ProblemIn {
  blas::MatrixIn<Place> a;                 // becomes the eigenvectors
  std::optional<blas::MatrixIn<Place>> b;  // its lower triangle becomes the Cholesky factor
  Place w;                                 // gets the eigenvalues, ascending
};

using Problem = ProblemIn<BufferView>;
using HostProblem = ProblemIn<blas::HostView>;

// The bytes that a caller's matrix spans. Fails for an invalid type or size, with the matrix's `name` in the message.
std::size_t checked_bytes(ElementType type, Index n, Index leading, const char* name);

// Complete on return. Nothing is written until the whole solution is there.
void solve(Stream& stream, const Problem& problem, const Tuning& tuning = {});
void solve(Stream& stream, const HostProblem& problem, const Tuning& tuning = {});

// The same with another selector than the device's own.
void solve(Stream& stream, Selector<Solver>& selector, const Problem& problem, const Tuning& tuning = {});
void solve(Stream& stream, Selector<Solver>& selector, const HostProblem& problem, const Tuning& tuning = {});

}  // namespace xs::eigen
