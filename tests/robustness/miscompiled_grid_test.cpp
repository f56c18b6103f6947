// The grid kernels under a compiler that gets one of them wrong in every variant, so the call is refused.
#include "grid/systems.hpp"
#include "robustness/miscompiled.hpp"
#include "support/device.hpp"

namespace xs::test {
namespace {

struct WrongCode {
  const char *name, *from, *to;
  CellKind cell = CellKind::orthorhombic;
};

void PrintTo(const WrongCode& code, std::ostream* out) { *out << code.name; }

const WrongCode kWrongCode[] = {
    {"integrate", "is_first ? 0 : *moment", "0"},
    // Each takes long under a CPU's compiler, so only a full run has the others.
    {"expand", "line[-x] += outer", "line[-x] = outer"},
    {"gather", "inner * x + *c++", "inner * z + *c++"},
    {"contract", "component / 3 - 1", "component % 3"},
    {"masks", "mask >> 2 * axis & 2", "0", CellKind::triclinic},
};

class MiscompiledGrid : public testing::TestWithParam<WrongCode> {};

TEST_P(MiscompiledGrid, IsRefusedAndWritesNothing) {
  with_miscompiled(GetParam().from, GetParam().to, 2, [] {
    const CheckedList list(random_system({.cell = GetParam().cell}));
    std::vector<double> values(10000, -1);
    const std::array grids = {values.data(), values.data(), values.data(), values.data()};
    EXPECT_REFUSED(libxstream_grid_collocate(list.get(), 100, values.data(), values.size(), grids.data()),
                   LIBXSTREAM_ERROR_BUILD, "(portable) failed its first-use check");
    EXPECT_THAT(values, testing::Each(-1));
  });
}

INSTANTIATE_TEST_SUITE_P(Kernel, MiscompiledGrid,
                         testing::ValuesIn(kWrongCode, is_full_run() ? std::end(kWrongCode) : kWrongCode + 1),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace xs::test
