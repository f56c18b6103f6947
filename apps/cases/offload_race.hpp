// One routine on square host arrays, in the host's library and on the device.
#pragma once

#include "cases/host_library.hpp"
#include "cases/measurement.hpp"
#include "dense/crossover.hpp"
#include "dense/offload.hpp"

namespace xs::apps {

struct Race {
  Measurement host, device;  // the device's error is its difference from the host
};

// The library's name for the routine, without the type: "syevd" for "eigenvalues".
std::string host_routine_of(const dense::Crossover& crossover);

// The library must have the routine.
Race race(dense::Offload& offload, const HostLibrary& library, const dense::Crossover& crossover, blas::Index n);
// The same, with another routine of the host's signature in place of the device.
Race race(void* other, const HostLibrary& library, const dense::Crossover& crossover, blas::Index n);

}  // namespace xs::apps
