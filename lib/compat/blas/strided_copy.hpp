#pragma once

#include "compat/blas/backend.h"

namespace xs::compat::blas {

// A caller that does nothing but such copies, as in a transposition, is helped by other threads.
void copy_strided(const StridedCopy* copy) noexcept;

}  // namespace xs::compat::blas
