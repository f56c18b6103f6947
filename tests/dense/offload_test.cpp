#include "dense/offload.hpp"

#include <cstring>

#include "runtime/memory/memory.hpp"
#include "runtime/memory/transfer.hpp"
#include "support/blas_case.hpp"
#include "support/device.hpp"
#include "support/random_values.hpp"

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

// C of 72 MB += a b', on a device that has less memory than the first attempt counts on.
class OffloadShortOfMemory : public testing::Test {
 protected:
  static constexpr Index kOrder = 3000;

  void run_with_memory(std::size_t bytes) {
    DeviceInfo info = device().info();
    info.memory = bytes;
    Device small(info);
    dense::Offload offload(small);
    offload.limit_memory(SIZE_MAX);
    const auto matrix = [](std::vector<double>& values, Index columns) {
      return blas::HostMatrix::column_major({reinterpret_cast<std::byte*>(values.data())}, ElementType::real8, kOrder,
                                            columns, kOrder);
    };
    offload.run({Routine::gemm, 1, matrix(a_, 1), matrix(b_, 1).transposed(), 1, matrix(c_, kOrder)});
  }

  // Of the elements that are not the old value plus `share` of the product.
  [[nodiscard]] long count_wrong(double share) const {
    const double *a = a_.data(), *b = b_.data(), *c = c_.data();
    long wrong = 0;
    for (Index at = 0; at < kOrder * kOrder; ++at)
      wrong += std::abs(c[at] - kOld - share * a[at % kOrder] * b[at / kOrder]) < 1e-14 ? 0 : 1;
    return wrong;
  }

  static constexpr double kOld = 0.3;
  std::vector<double> a_ = random_values(kOrder, 1.0, 2.0, 1), b_ = random_values(kOrder, 1.0, 2.0, 2);
  std::vector<double> c_ = std::vector(kOrder * kOrder, kOld);
};

TEST_F(OffloadShortOfMemory, TriesAgainInSmallerTiles) {
  run_with_memory(std::size_t{48} << 20U);
  EXPECT_EQ(count_wrong(1), 0);
}

TEST_F(OffloadShortOfMemory, GivesUpWithTheResultUntouched) {
  EXPECT_THAT([&] { run_with_memory(std::size_t{8} << 20U); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("out of device memory")));
  EXPECT_EQ(count_wrong(0), 0);
}

}  // namespace
}  // namespace xs::test
