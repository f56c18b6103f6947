// Matrices between pageable host memory and the device. Several threads carry them through pinned memory, which is
// several times as fast as the driver's own copy.
#pragma once

#include <stdexcept>
#include <vector>

#include "blas/matrix.hpp"
#include "runtime/stream/stream.hpp"

namespace xs::blas {

// Both matrices have the same size and type, and their stride of 1 in the same direction. Only the host's elements in
// `band` are touched. Conjugation is ignored.

// The host's memory is free on return, and the copy is in the stream's order. On the device, the padding between the
// columns and the elements outside `band` become undefined.
void upload(Stream& stream, const HostMatrix& from, const Matrix& to, Band band = kWhole);

// The device failed for good while results were being copied back, so that they are neither the old nor the new ones.
class SpoiledResult : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Download {
  Matrix from;
  HostMatrix to;
  Band band = kWhole;
};

// Complete on return. Any failure but SpoiledResult leaves the host's memory as it was.
void download(Stream& stream, const std::vector<Download>& downloads);

}  // namespace xs::blas
