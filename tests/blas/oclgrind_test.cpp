// The portable kernels in a simulator that reports races and stray accesses. It is slow, so the cases are tiny.

#include "blas/blas.hpp"
#include "runtime/memory/memory.hpp"
#include "support/blas_case.hpp"
#include "support/device.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

TEST(BlasInOclgrind, HasNoRaceOrStrayAccess) {
  if (!is_child()) return expect_clean_in_oclgrind();
  Stream& stream = *device().default_stream();
  for (const Routine routine : routines_for(ElementType::real8)) {
    const std::vector<Arguments> forms =
        every_form(routine, ElementType::real8, 21, 9, routine == Routine::gemm ? 530 : 19);
    for (const Arguments& arguments : {forms.front(), forms[1], forms.back()}) {
      const BlasCase given(arguments);
      given.check_on_device(stream, [&](const std::array<void*, 3>& operands) {
        const auto view = [&](std::size_t operand) { return memory().view(operands[operand], 0, "the operand"); };
        blas::run(stream, normal_form(given.arguments, std::array{view(0), view(1), view(2)}));
      });
    }
  }
  leave_oclgrind();
}

}  // namespace
}  // namespace xs::test
