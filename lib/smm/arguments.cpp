#include "smm/arguments.hpp"

#include "runtime/error.hpp"
#include "runtime/memory/transfer.hpp"

namespace xs::smm {

bool has_work(const Shape& shape, int size) {
  if (size < 0) fail(Status::argument, "the stack size is negative: {}", size);
  const auto [least, most] = std::minmax({shape.m, shape.n, shape.k});
  if (least < 0) fail(Status::argument, "the shape {} has a negative extent", describe(shape));
  if (most > kLargestExtent)
    fail(Status::unsupported, "the shape {} has an extent above {}", describe(shape), kLargestExtent);
  return size > 0 && least > 0;
}

void check_array(const Stream& stream, const BufferView& array, std::size_t element_size, long count,
                 const char* role) {
  require_same_device(stream, array, role);
  if ((array.offset & (element_size - 1)) != 0) {
    fail(Status::argument, "{} is not aligned to its elements of {} bytes", role, element_size);
  }
  if (static_cast<std::size_t>(count) * element_size > array.size) {
    fail(Status::argument, "{} is out of bounds: {} elements are needed, and its allocation ends after {}", role, count,
         array.size / element_size);
  }
}

}  // namespace xs::smm
