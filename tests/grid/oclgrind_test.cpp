// The portable kernels in a simulator that reports races and stray accesses. It is slow, so the lists are short.

#include "grid/systems.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

TEST(GridInOclgrind, HasNoRaceOrStrayAccess) {
  if (!is_child()) return expect_clean_in_oclgrind();
  for (const CellKind cell : {CellKind::orthorhombic, CellKind::distributed}) {
    CheckedList list(random_system({.cell = cell, .tasks = 9, .largest_radius = 1.5}));
    list.expect_collocation(100), list.expect_collocation(801);
    list.expect_integrations(false);
  }
  leave_oclgrind();
}

}  // namespace
}  // namespace xs::test
