// Between the caller's matrices, on the device or the host, and those of the workspace.
//
// All steps work on a lower triangle. An upper one is transposed on its way in and out. It is not conjugated, so that a
// Hermitian matrix then stands for its complex conjugate.
#pragma once

#include "blas/host_transfer.hpp"
#include "eigen/workspace.hpp"

namespace xs::eigen {

// `band` is the caller's triangle, with or without its diagonal.
void load(Workspace& work, const Matrix& from, const Matrix& to, blas::Band band);
void load(Workspace& work, const blas::HostMatrix& from, const Matrix& to, blas::Band band);

template <class Place>
struct Result {
  Matrix from;  // is overwritten
  blas::MatrixIn<Place> to;
  blas::Band band = blas::kWhole;
};

// Complete on return. Any failure but lost work leaves all of the caller's matrices as they were.
void store(Workspace& work, const std::vector<Result<BufferView>>& results);
void store(Workspace& work, const std::vector<Result<blas::HostView>>& results);

}  // namespace xs::eigen
