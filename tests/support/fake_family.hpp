// A kernel family without kernels, whose speeds and faults the tests know.
#pragma once

#include "tuning/family.hpp"

namespace xs::test {

// Parameters x and y from 1 to 6, and the launch parameter z from 1 to 3. The default is x=1 y=1 z=1, and the
// fastest is x=4 y=3 z=2. The problem says what else happens:
//   "faulty"  x=2 y=1 hangs, x=1 y=2 crashes, x=2 y=2 does not compile, and x=3 y=1 is very fast but wrong
//   "noisy"   all are equally fast, except for a few lucky timings
//   "slow"    each compilation takes a while
apps::Family fake_family();

}  // namespace xs::test
