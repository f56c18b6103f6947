#pragma once

#include "runtime/stream/stream.hpp"

namespace xs::smm {

// norms[i], a float, becomes the sum of the squares of the lengths[i] doubles from data[offsets[i]] on.
void squared_norms(Stream& stream, const BufferView& data, int count, const BufferView& offsets,
                   const BufferView& lengths, const BufferView& norms);

}  // namespace xs::smm
