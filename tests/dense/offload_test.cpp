#include "dense/offload.hpp"

#include <cstring>

#include "dense/host_transfer.hpp"
#include "runtime/memory.hpp"
#include "support/blas_case.hpp"
#include "support/device.hpp"

namespace xs::test {
namespace {

blas::HostCall call_on(BlasCase& given, Bytes& result) {
  const auto place = [&](Bytes& array) { return blas::HostView{array.data() + given.offset_bytes()}; };
  return normal_form(given.arguments, std::array{place(given.arrays[0]), place(given.arrays[1]), place(result)});
}

void check(dense::Offload& offload, const Arguments& arguments) {
  BlasCase given(arguments);
  Bytes result = given.arrays[2];
  offload.run(call_on(given, result));
  given.expect_right(result);
}

TEST(Offload, TilesWhatDoesNotFit) {
  dense::Offload offload(device());
  offload.limit_memory(12000);
  for (const Routine routine : routines_for(ElementType::complex8)) {
    if (routine < Routine::gemm) continue;
    const std::vector<Arguments> forms = every_form(routine, ElementType::complex8, 37, 30, 45);
    for (std::size_t index = 0; index<forms.size(); index += forms.size()> 20 ? 5 : 1) check(offload, forms[index]);
    Arguments unread = forms.front();
    unread.alpha = 0;
    check(offload, unread);
  }
}

TEST(Offload, PassesLongOperandsInPanels) {
  dense::Offload offload(device());
  for (const Routine routine : {Routine::gemm, Routine::symm, Routine::trsm})
    check(offload, every_form(routine, ElementType::real8, 9, 3300, 7)[0]);
  for (const Routine routine : {Routine::syrk, Routine::syr2k})
    check(offload, every_form(routine, ElementType::real8, 1, 9, 3300)[0]);
}

TEST(Offload, LetsTheResultReplaceAnOperand) {
  for (const auto& [n, limit] : {std::pair<Index, std::size_t>{2100, 1U << 30U}, {60, 5000}}) {
    dense::Offload offload(device());
    offload.limit_memory(limit);
    BlasCase given({.m = 20, .n = n, .k = 20, .beta = 0}, 0);
    Bytes both = given.arrays[1];
    blas::HostCall call = call_on(given, both);
    call.b.data = call.c.data;
    offload.run(call);
    given.expect_right(both);
  }
}

TEST(Offload, LeavesTheResultAloneAfterAFailureAndWorksAgain) {
  dense::Offload offload(device());
  BlasCase given({.m = 5, .n = 4, .k = 3});
  Bytes result = given.arrays[2];
  offload.stream().health()->lose_work("a planted fault");
  EXPECT_THROW(offload.run(call_on(given, result)), Error);
  EXPECT_EQ(result, given.arrays[2]);
  offload.run(call_on(given, result));
  given.expect_right(result);
}

TEST(HostTransfer, CarriesATriangleInSeveralChunksAndTouchesNothingElse) {
  constexpr Index kOrder = 1100, kHostStep = 1103, kDeviceStep = 1120;
  const ScopedStream stream(device(), "test");
  std::vector<double> source(kOrder * kHostStep), back(source.size(), -1);
  std::iota(source.begin(), source.end(), 0.25);
  const OwnedMemory memory(device(), kOrder * kDeviceStep * sizeof(double));
  const auto host = [&](std::vector<double>& values) {
    return blas::HostMatrix::column_major({reinterpret_cast<std::byte*>(values.data())}, ElementType::real8, kOrder,
                                          kOrder, kHostStep);
  };
  const auto matrix = blas::Matrix::column_major(memory.view(), ElementType::real8, kOrder, kOrder, kDeviceStep);
  dense::upload(*stream, host(source), matrix, blas::kLower);
  dense::download(*stream, {{matrix.transposed(), host(back).transposed(), blas::kUpper}});
  for (Index index = 0; index < kOrder * kHostStep; ++index) {
    const Index row = index % kHostStep;
    ASSERT_EQ(back[index], row >= index / kHostStep && row < kOrder ? source[index] : -1) << index;
  }
}

}  // namespace
}  // namespace xs::test
