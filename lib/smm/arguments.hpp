#pragma once

#include <cstddef>

#include "runtime/stream/stream.hpp"
#include "smm/problem.hpp"

namespace xs::smm {

// False if there is nothing to do. Fails for a negative size or extent, or one past the limit.
bool has_work(const Shape& shape, int size);

// Fails unless the array is on the stream's device, aligned, and holds `count` elements.
void check_array(const Stream& stream, const BufferView& array, std::size_t element_size, long count, const char* role);

}  // namespace xs::smm
