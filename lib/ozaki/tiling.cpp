#include "ozaki/tiling.hpp"

#include <algorithm>

namespace xs::ozaki {
namespace {

// The size of equal parts of `whole` that are no longer than `longest`, which is a multiple of `unit`.
Index even_part(Index whole, Index longest, Index unit) {
  return ceil_div(ceil_div(whole, ceil_div(whole, longest)), unit) * unit;
}

}  // namespace

Extents extents_of(const blas::Call& call) {
  const int parts = parts_of(call.c.type);
  return {call.c.rows, parts * call.c.columns, parts * call.a.columns};
}

std::size_t Tiling::bytes_of(Index height, Index width) const {
  return static_cast<std::size_t>(scheme.count * height * width);
}

std::size_t Tiling::bytes() const {
  return a_bytes() + b_bytes() + bytes_of(tile.rows * scheme.sum_bytes(), tile.columns);
}

std::optional<Tiling> plan_tiling(const Scheme& scheme, const Extents& whole, std::size_t room) {
  constexpr Index kLongestSide = Index{1} << 20U;  // so that a tile's bytes fit 64 bits, and its jobs 32
  Tiling tiling{scheme,
                {even_part(whole.rows, kLongestSide, kTileRows), even_part(whole.columns, kLongestSide, kTileColumns),
                 even_part(whole.depth, scheme.longest_depth(), kUnit)}};
  Extents& tile = tiling.tile;
  while (tiling.bytes() > room) {
    // The longest side is shortened, by weighted length. Rows count double, since cutting them repeats no work: B's
    // digits are kept. The depth counts an eighth, since each cut of it adds a rounding and a pass over C.
    const Index rows = tile.rows > kTileRows ? 2 * tile.rows : 0;
    const Index columns = tile.columns > kTileColumns ? tile.columns : 0;
    const Index depth = tile.depth > kUnit ? tile.depth / 8 : 0;
    const Index longest = std::max({rows, columns, depth});
    if (longest == 0) return std::nullopt;
    if (rows == longest) {
      tile.rows = even_part(whole.rows, tile.rows - kTileRows, kTileRows);
    } else if (columns == longest) {
      tile.columns = even_part(whole.columns, tile.columns - kTileColumns, kTileColumns);
    } else {
      tile.depth = even_part(whole.depth, tile.depth - kUnit, kUnit);
    }
  }
  return tiling;
}

}  // namespace xs::ozaki
