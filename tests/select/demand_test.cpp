#include "select/demand.hpp"

#include <gtest/gtest.h>

namespace xs::test {
namespace {

// How many hundredths of a second it takes until a kernel pays, with so much work in each.
int periods_until_it_pays(bool is_on_cpu, double work) {
  Demand demand(is_on_cpu);
  int period = 1;
  while (!demand.count(work / 2, period) && !demand.count(work / 2, period)) ++period;
  return period;
}

TEST(Demand, AGpuGetsAKernelForMuchWorkOrForWorkThatKeepsItBusy) {
  EXPECT_EQ(periods_until_it_pays(false, 1e10), 1);
  EXPECT_EQ(periods_until_it_pays(false, 5e9), 100);
  EXPECT_EQ(periods_until_it_pays(true, 1e8), 10);
}

}  // namespace
}  // namespace xs::test
