// All eigenvalues and eigenvectors of real symmetric matrices.
#pragma once

#include <optional>

#include "blas/matrix.hpp"
#include "eigen/family.hpp"

namespace xs::eigen {

using blas::Index;

struct Tuning {
  int panel = 32;             // columns between two updates of the trailing matrix; from 2 on
  int reflectors = 256;       // that are applied to the eigenvectors together
  int small_merge = 256;      // up to this order, one launch does all merges of a level
  int most_sums = 2048;       // more terms of a column's quadratic form are folded first
  int most_iterations = 200;  // for one root; bisection alone would end sooner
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

// The bytes that a caller's matrix spans. Fails for a size that cannot be; `name` is the matrix's.
std::size_t checked_bytes(ElementType type, Index n, Index leading, const char* name);

// Complete on return. Nothing is written until the whole solution is there.
void solve(Stream& stream, const Problem& problem, const Tuning& tuning = {});
void solve(Stream& stream, const HostProblem& problem, const Tuning& tuning = {});

// The same with another selector than the device's own.
void solve(Stream& stream, Selector<Solver>& selector, const Problem& problem, const Tuning& tuning = {});
void solve(Stream& stream, Selector<Solver>& selector, const HostProblem& problem, const Tuning& tuning = {});

}  // namespace xs::eigen
