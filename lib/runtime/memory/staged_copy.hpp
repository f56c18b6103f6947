// Copies between pageable host memory and the device. Several threads move the data through pinned staging buffers,
// which is several times as fast as the driver's own copy.
#pragma once

#include <cstddef>
#include <functional>
#include <stdexcept>
#include <vector>

#include "runtime/stream/stream.hpp"

namespace xs {

// A contiguous range of device memory, and the pieces of host memory that correspond to parts of it.
struct StagedRange {
  // `offset` counts bytes from the start of the range.
  using CopyPiece = std::function<void(std::byte* host, std::size_t offset, std::size_t bytes)>;

  static StagedRange contiguous(void* host, const BufferView& device, std::size_t bytes);

  BufferView device;
  std::size_t bytes = 0;
  // Calls `copy` for each piece, cut to the bytes from `first` up to `end`. `first` is a multiple of every element's
  // size. Several threads call it at once.
  std::function<void(std::size_t first, std::size_t end, const CopyPiece& copy)> for_each_piece;
};

// The host's memory may be reused on return; the copy is in the stream's order. The device's bytes between the pieces
// become undefined.
void staged_upload(Stream& stream, const StagedRange& range);

// The device failed for good during a download, so the host's memory holds a mix of old and new values.
class SpoiledResult : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Complete on return. Any failure but SpoiledResult leaves the host's memory as it was.
void staged_download(Stream& stream, const std::vector<StagedRange>& ranges);

}  // namespace xs
