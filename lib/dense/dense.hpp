// The entry to the dense routines for every interface.
#pragma once

#include "blas/blas.hpp"

namespace xs::dense {

// As blas::run().
void run(Stream& stream, const blas::Call& call, cl_event* done = nullptr);

}  // namespace xs::dense
