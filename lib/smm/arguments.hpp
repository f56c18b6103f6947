#pragma once

#include <cstddef>

#include "runtime/stream/stream.hpp"

namespace xs::smm {

// Fails unless the array is on the stream's device, aligned, and holds `count` elements.
void check_array(const Stream& stream, const BufferView& array, std::size_t element_size, long count, const char* role);

}  // namespace xs::smm
