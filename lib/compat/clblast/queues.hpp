// Wraps the callers' queues and contexts as streams and devices. We retain each, so that the driver cannot reuse its
// handle. OpenCL does not say when a caller is done with one. So whenever a new queue appears, we release those that
// only we still hold, and the least recently used if there are too many.
#pragma once

#include <memory>

#include "runtime/device/device.hpp"

namespace xs::compat::clblast {

std::shared_ptr<Stream> borrow(cl_command_queue queue);
void return_all_queues();

}  // namespace xs::compat::clblast
