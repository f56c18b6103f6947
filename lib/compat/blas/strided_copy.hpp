// The row-by-row transpositions before and after an offloaded call of LAPACK, shared among threads.
#pragma once

#include "compat/blas/backend.h"

namespace xs::compat::blas {

// No other copies are taken. Around a call on the host, our threads would compete with those of the host's library.
void expect_transpositions(std::int64_t order, int count) noexcept;

bool copy_strided(const StridedCopy* copy) noexcept;

}  // namespace xs::compat::blas
