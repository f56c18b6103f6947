// The first-use checks of the kernels around the integer product. Each returns what is wrong, or nothing.
#pragma once

#include <string>

#include "ozaki/kernels.hpp"

namespace xs::ozaki {

// scan, summarize, magnitudes and judge, against the same formulas on the host.
std::string check_guard(Stream& stream, GuardKernels& guard, Products::Plan& int8_product);

// cut and combine, in a real and a complex product whose results are exact.
std::string check_scheme(Stream& stream, const Scheme& scheme, SchemeKernels& kernels, GuardKernels& guard,
                         Products::Plan& product);

}  // namespace xs::ozaki
