// The entry to the dense routines for every interface.
#pragma once

#include "blas/blas.hpp"

namespace xs::dense {

// As blas::run(), but LIBXSTREAM_GEMM may have FP64 GEMM emulated, which waits for the stream once.
void run(Stream& stream, const blas::Call& call, cl_event* done = nullptr);

}  // namespace xs::dense
