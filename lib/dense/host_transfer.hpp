// Matrices between pageable host memory and the device. Several threads carry them through pinned memory, which is
// several times as fast as the driver's own copy.
#pragma once

#include "blas/matrix.hpp"
#include "runtime/stream.hpp"

namespace xs::dense {

// Both matrices have the same size and type, and their step of 1 in the same direction. Only the host's elements in
// `band` are touched. Conjugation is ignored.

// The host's memory is free on return, and the copy is in the stream's order. On the device, the padding between the
// columns and the elements outside `band` become undefined.
void upload(Stream& stream, const blas::HostMatrix& from, const blas::Matrix& to, blas::Band band = blas::kWhole);
// Complete on return. Nothing is written unless the stream's earlier work has succeeded.
void download(Stream& stream, const blas::Matrix& from, const blas::HostMatrix& to, blas::Band band = blas::kWhole);

}  // namespace xs::dense
