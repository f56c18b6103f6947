// Staged copies of matrices between pageable host memory and the device.
#pragma once

#include <vector>

#include "blas/matrix.hpp"
#include "runtime/memory/staged_copy.hpp"

namespace xs::blas {

// Both matrices have the same size and type, and their stride of 1 in the same direction. Only the host's elements in
// `band` are touched. Conjugation is ignored.

// The host's memory may be reused on return, and the copy is in the stream's order. On the device, the padding between
// the columns and the elements outside `band` become undefined.
void upload(Stream& stream, const HostMatrix& from, const Matrix& to, Band band = kWhole);

struct Download {
  Matrix from;
  HostMatrix to;
  Band band = kWhole;
};

// Complete on return. Any failure but SpoiledResult leaves the host's memory as it was.
void download(Stream& stream, const std::vector<Download>& downloads);

}  // namespace xs::blas
