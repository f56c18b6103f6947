// How a product is cut so that its digits and sums fit the workspace.
#pragma once

#include <cstddef>
#include <optional>

#include "ozaki/scheme.hpp"

namespace xs::ozaki {

// Of the real product, which for complex numbers has twice the columns and the depth.
struct Extents {
  Index rows = 0, columns = 0, depth = 0;
};

Extents extents_of(const blas::Call& call);

// The workspace holds the digits of A, those of B, and the sums.
struct Tiling {
  Scheme scheme;
  Extents tile;  // whole tiles of the kernels, and whole units

  [[nodiscard]] std::size_t a_bytes() const { return bytes_of(tile.rows * scheme.digit_bytes(), tile.depth); }
  [[nodiscard]] std::size_t b_bytes() const { return bytes_of(tile.columns * scheme.digit_bytes(), tile.depth); }
  [[nodiscard]] std::size_t bytes() const;

 private:
  [[nodiscard]] std::size_t bytes_of(Index height, Index width) const;
};

// Nothing if even the smallest tile needs more than `room` bytes.
std::optional<Tiling> plan_tiling(const Scheme& scheme, const Extents& whole, std::size_t room);

}  // namespace xs::ozaki
