// The callers' queues and contexts as streams and devices. We hold a reference to each, so that its handle cannot come
// to mean another. OpenCL does not say when a caller is done with one, so we let go of a queue when a new one appears
// and ours is its last reference, or when it is the least recently used of many.
#pragma once

#include <memory>

#include "runtime/device/device.hpp"

namespace xs::compat::clblast {

std::shared_ptr<Stream> borrow(cl_command_queue queue);
void return_all_queues();

}  // namespace xs::compat::clblast
