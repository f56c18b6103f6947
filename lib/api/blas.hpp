#pragma once

#include <array>

#include "blas/arguments.hpp"
#include "libxstream.h"

namespace xs::api {

// Checks the arguments and the device pointers. Nothing if the result is empty.
std::optional<blas::Call> checked_call(const blas::Arguments& arguments, const std::array<const void*, 3>& operands);

// Checks the arguments and the device pointers, and enqueues the call.
void run_blas(const blas::Arguments& arguments, const std::array<const void*, 3>& operands,
              libxstream_stream_t* stream);

}  // namespace xs::api
