#include <thread>

#include "libxstream_blas.hpp"
#include "support/blas_case.hpp"
#include "support/device.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

using libxstream::DeviceArray;
namespace native = libxstream::blas;
constexpr auto kColumns = LIBXSTREAM_COLUMN_MAJOR;
constexpr auto kPlain = LIBXSTREAM_NO_TRANSPOSE;

// Through the C++ templates, which go through the C functions.
template <class T>
void call(const BlasCase& given, const std::array<void*, 3>& operands, const libxstream::Stream& stream) {
  const Arguments& g = given.arguments;
  const blas::CblasFlags flags = given.flags();
  const auto layout = native::Layout(flags.layout);
  const auto side = native::Side(flags.side);
  const auto triangle = native::Triangle(flags.triangle);
  const auto trans = native::Transpose(flags.trans_a);
  const auto diagonal = native::Diagonal(flags.diagonal);
  const T *a = static_cast<T*>(operands[0]), *b = static_cast<T*>(operands[1]), alpha(g.alpha), beta(g.beta);
  T* c = static_cast<T*>(operands[2]);
  const auto [lda, ldb, ldc] = g.strides;
  switch (g.routine) {
    case Routine::axpy:
      return native::axpy(g.n, alpha, a, lda, c, ldc, stream);
    case Routine::gemv:
      return native::gemv(layout, trans, g.m, g.n, alpha, a, lda, b, ldb, beta, c, ldc, stream);
    case Routine::gemm:
      return native::gemm(layout, trans, native::Transpose(flags.trans_b), g.m, g.n, g.k, alpha, a, lda, b, ldb, beta,
                          c, ldc, stream);
    case Routine::symm:
      return native::symm(layout, side, triangle, g.m, g.n, alpha, a, lda, b, ldb, beta, c, ldc, stream);
    case Routine::hemm:
      return native::hemm(layout, side, triangle, g.m, g.n, alpha, a, lda, b, ldb, beta, c, ldc, stream);
    case Routine::syrk:
      return native::syrk(layout, triangle, trans, g.n, g.k, alpha, a, lda, beta, c, ldc, stream);
    case Routine::herk:
      return native::herk(layout, triangle, trans, g.n, g.k, alpha.real(), a, lda, beta.real(), c, ldc, stream);
    case Routine::syr2k:
      return native::syr2k(layout, triangle, trans, g.n, g.k, alpha, a, lda, b, ldb, beta, c, ldc, stream);
    case Routine::her2k:
      return native::her2k(layout, triangle, trans, g.n, g.k, alpha, a, lda, b, ldb, beta.real(), c, ldc, stream);
    case Routine::trmm:
      return native::trmm(layout, side, triangle, trans, diagonal, g.m, g.n, alpha, a, lda, c, ldc, stream);
    case Routine::trsm:
      return native::trsm(layout, side, triangle, trans, diagonal, g.m, g.n, alpha, a, lda, c, ldc, stream);
  }
}

template <class T>
void check(Arguments arguments, const libxstream::Stream& stream) {
  if (is_rank_update(arguments.routine) && arguments.on_a != Operation::none)
    arguments.on_a = is_hermitian(arguments.routine) ? Operation::adjoint : Operation::transpose;
  const BlasCase given(arguments);
  given.check_on_device(*api::stream_of(stream.get()), [&](const auto& operands) { call<T>(given, operands, stream); });
}

TEST(NativeBlas, PassesEveryArgumentOn) {
  const libxstream::Stream stream;
  for (const Routine routine : routines_for(ElementType::complex8)) {
    for (const Arguments& arguments : every_form(routine, ElementType::complex8, 4, 3, 5))
      check<std::complex<double>>(arguments, stream);
    check<std::complex<float>>(every_form(routine, ElementType::complex4, 4, 3, 5).back(), stream);
  }
}

TEST(NativeBlas, RefusesBadArgumentsAndWritesNothing) {
  const libxstream::Stream stream;
  const std::vector<double> before(12, 7.5);
  const DeviceArray<double> a(before, stream), c(before, stream);
  const double one = 1;
  const auto gemm = [&](Index m, Index lda, const void* first, Index ldc, int transpose = kPlain) {
    return libxstream_blas_gemm(LIBXSTREAM_REAL8, kColumns, native::Transpose(transpose), kPlain, m, 4, 3, &one, first,
                                lda, a.data(), 3, &one, c.data(), ldc, stream.get());
  };
  constexpr int kBad = LIBXSTREAM_ERROR_ARGUMENT;
  EXPECT_REFUSED(gemm(-1, 3, a.data(), 3), kBad, "m is negative");
  EXPECT_REFUSED(gemm(3, 2, a.data(), 3), kBad, "the leading dimension of A is 2");
  EXPECT_REFUSED(gemm(3, 3, a.data(), 4), kBad, "C is out of bounds");
  EXPECT_REFUSED(gemm(3, INT64_MAX, a.data(), 3), kBad, "A is out of bounds");
  EXPECT_REFUSED(gemm(3, 3, before.data(), 3), kBad, "not device memory");
  EXPECT_REFUSED(gemm(3, 3, reinterpret_cast<char*>(a.data()) + 4, 3), kBad, "A is misaligned");
  EXPECT_REFUSED(gemm(3, 3, a.data(), 3, 114), kBad, "114 is no transpose");
  EXPECT_REFUSED(libxstream_blas_axpy(LIBXSTREAM_REAL8, 3, &one, a.data(), 1, c.data(), 0, nullptr), kBad,
                 "the increment of y is 0");
  EXPECT_REFUSED(libxstream_blas_axpy(LIBXSTREAM_REAL8, 3, nullptr, a.data(), 1, c.data(), 1, nullptr), kBad,
                 "alpha is null");
  EXPECT_REFUSED(libxstream_blas_herk(LIBXSTREAM_REAL8, kColumns, LIBXSTREAM_LOWER, kPlain, 1, 1, &one, a.data(), 1,
                                      &one, c.data(), 1, nullptr),
                 kBad, "complex types only");
  EXPECT_REFUSED(libxstream_blas_herk(LIBXSTREAM_COMPLEX8, kColumns, LIBXSTREAM_LOWER, LIBXSTREAM_TRANSPOSE, 1, 1, &one,
                                      a.data(), 1, &one, c.data(), 1, nullptr),
                 kBad, "herk takes no plain transpose");
  EXPECT_THROW(native::axpy(13, 1, a.data(), 1, c.data(), 1, stream), libxstream::Error);
  EXPECT_EQ(contents(c, stream), before);

  // What is not read need not exist.
  native::gemm<double>(kColumns, kPlain, kPlain, 3, 4, INT64_MAX, 0, nullptr, 3, nullptr, INT64_MAX, 2, c.data(), 3,
                       stream);
  EXPECT_THAT(contents(c, stream), testing::Each(15.0));
}

TEST(NativeBlas, NeverWaitsForTheStream) {
  const libxstream::Stream stream;
  for (const auto& arguments : {every_form(Routine::trsm, ElementType::complex8, 300, 5, 1)[0],
                                every_form(Routine::hemm, ElementType::complex8, 40, 5, 1)[0],
                                every_form(Routine::gemm, ElementType::complex8, 5, 5, 3000)[0]}) {
    check<std::complex<double>>(arguments, stream);
    const BlasCase given(arguments);
    given.check_on_device(*api::stream_of(stream.get()), [&](const auto& operands) {
      const Gate gate(stream.get());
      call<std::complex<double>>(given, operands, stream);
    });
  }
}

TEST(NativeBlas, NeverWaitsEvenWhenItsScratchOutgrowsThePool) {
  if (!is_child()) return void(rerun({"POCL_MEMORY_LIMIT=1"}));
  const libxstream::Stream stream;
  const DeviceArray<double> a(2200 * 2200), b(2200), c(2200);
  const auto symm = [&](Index m) {
    native::symm(kColumns, LIBXSTREAM_LEFT, LIBXSTREAM_LOWER, m, 1, 1, a.data(), m, b.data(), m, 0, c.data(), m,
                 stream);
  };
  a.zero(stream);
  b.zero(stream);
  symm(1200);
  stream.sync();
  Gate gate(stream.get());
  for (const Index m : {1600, 1800, 2000, 2200}) symm(m);
  gate.open();
  EXPECT_THAT(contents(c, stream), testing::Each(0.0));
}

TEST(NativeBlas, ThreadsMayMakeTheirFirstCallAtOnceAndShareAStream) {
  const libxstream::Stream shared;
  std::vector<std::jthread> threads;
  for (unsigned index = 0; index < 6; ++index) {
    threads.emplace_back([&, index] {
      const libxstream::Stream own;
      for (const Arguments& arguments : every_form(Routine::hemm, ElementType::complex8, 20 + index, 9, 1))
        check<std::complex<double>>(arguments, index < 4 ? shared : own);
    });
  }
}

TEST(NativeBlas, KeepsItsWorkspaceUnderTheCapAndReusesIt) {
  if (!is_child()) return void(rerun({"LIBXSTREAM_WORKSPACE=16K"}));
  const libxstream::Stream stream;
  for (int round = 0; round < 2; ++round) {
    for (const Arguments& arguments : every_form(Routine::hemm, ElementType::complex8, 90, 70, 1))
      check<std::complex<double>>(arguments, stream);
    check<std::complex<double>>(every_form(Routine::gemm, ElementType::complex8, 30, 30, 3000)[0], stream);
    EXPECT_THAT(device().device_pool().bytes_in_use(), testing::AllOf(testing::Gt(0U), testing::Le(16384U)));
  }
}

TEST(NativeBlas, ReachesElementsPast32Bits) {
  constexpr Index kFar = (Index{1} << 32U) + 5;
  if (device().info().largest_allocation < sizeof(float) * (kFar + 2)) GTEST_SKIP() << "the device has no such buffer";
  const libxstream::Stream stream;
  const DeviceArray<float> wide(kFar + 2), small(std::vector<float>{1, 2, 3, 4}, stream), result(4);
  native::gemm(kColumns, kPlain, kPlain, 2, 2, 2, 1, small.data(), 2, small.data(), 2, 0, wide.data(), kFar, stream);
  native::axpy(2, 1, small.data(), 1, wide.data() + kFar, 1, stream);
  native::gemm(kColumns, LIBXSTREAM_TRANSPOSE, kPlain, 2, 2, 2, 1, wide.data(), kFar, small.data(), 2, 0, result.data(),
               2, stream);
  EXPECT_THAT(contents(result, stream), testing::ElementsAre(27, 64, 61, 144));
}

}  // namespace
}  // namespace xs::test
