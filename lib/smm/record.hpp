// Offers a stack that has just been launched to LIBXSTREAM_RECORD. A failure is a warning.
#pragma once

#include "smm/mixed_stack.hpp"
#include "smm/stacks.hpp"

namespace xs::smm {

void record(Stream& stream, const Problem& problem, const DeviceStack& stack);
void record(Stream& stream, ElementType type, const MixedStack& stack);

}  // namespace xs::smm
