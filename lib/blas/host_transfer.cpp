#include "blas/host_transfer.hpp"

#include <algorithm>

namespace xs::blas {
namespace {

// The range is the device's matrix with its padding, and a piece is the part of a column that lies in `band`.
StagedRange range_of(HostMatrix host, Matrix device, Band band) {
  if (host.row_stride != 1 || device.row_stride != 1 || (device.columns > 1 && device.column_stride < device.rows)) {
    host = host.transposed();
    device = device.transposed();
    band = band.transposed();
  }
  const Index rows = device.rows, stride = device.columns == 1 ? rows : device.column_stride;
  const std::size_t size = size_of(device.type);
  const auto for_each_piece = [=](std::size_t first_byte, std::size_t end_byte, const StagedRange::CopyPiece& copy) {
    const auto first = static_cast<Index>(first_byte / size), end = static_cast<Index>(end_byte / size);
    const bool is_whole = band == kWhole;
    for (Index column = first / stride; column * stride < end; ++column) {
      const Index top = std::max({Index{0}, first - column * stride, is_whole ? 0 : column + band.lowest});
      const Index bottom = std::min({rows, end - column * stride, is_whole ? rows : column + band.highest + 1});
      if (top >= bottom) continue;
      copy(host.block(top, column, 0, 0).data.pointer, static_cast<std::size_t>(column * stride + top) * size,
           static_cast<std::size_t>(bottom - top) * size);
    }
  };
  const Index elements = device.is_empty() ? 0 : (device.columns - 1) * stride + rows;
  return {device.data, static_cast<std::size_t>(elements) * size, for_each_piece};
}

}  // namespace

void upload(Stream& stream, const HostMatrix& from, const Matrix& to, Band band) {
  staged_upload(stream, range_of(from, to, band));
}

void download(Stream& stream, const std::vector<Download>& downloads) {
  std::vector<StagedRange> ranges;
  for (const Download& part : downloads) ranges.push_back(range_of(part.to, part.from, part.band));
  staged_download(stream, ranges);
}

}  // namespace xs::blas
