// Stacks, transposes, norms and the dense routines under a compiler that gets their first kernel wrong.
#include "robustness/miscompiled.hpp"

#include "libxstream_blas.h"
#include "libxstream_dbcsr.h"
#include "support/device.hpp"

namespace xs::test {
namespace {

using libxstream::DeviceArray;
using testing::ElementsAre;
using Values = std::vector<double>;

class Miscompiled : public testing::Test {
 protected:
  // A is 1 3 / 2 4, B is 5 7 / 6 8, and C starts as ones.
  struct Arrays {
    libxstream::Stream stream;
    DeviceArray<double> a{Values{1, 2, 3, 4}, stream}, b{Values{5, 6, 7, 8}, stream}, c{Values(4, 1), stream};
    DeviceArray<int> zeros{std::vector(3, 0), stream};
  };

  static int multiply_stack(const Arrays& on) {
    return libxstream_smm_multiply(LIBXSTREAM_REAL8, 2, 2, 2, LIBXSTREAM_B_PLAIN, on.zeros.data(), 1, on.a.data(),
                                   on.b.data(), on.c.data(), on.stream.get());
  }

  static int solve(const Arrays& on) {
    return libxstream_blas_trsm(LIBXSTREAM_REAL8, LIBXSTREAM_COLUMN_MAJOR, LIBXSTREAM_LEFT, LIBXSTREAM_LOWER,
                                LIBXSTREAM_NO_TRANSPOSE, LIBXSTREAM_NON_UNIT, 2, 2, &kOne, on.a.data(), 2, on.c.data(),
                                2, on.stream.get());
  }

  // A job that expects these values in C.
  static std::function<void()> giving(Values expected, std::function<int(const Arrays&)> call) {
    return [=] {
      const Arrays on;
      EXPECT_EQ(call(on), 0) << libxstream_last_error();
      EXPECT_EQ(contents(on.c, on.stream), expected);
    };
  }

  static constexpr double kOne = 1;
};

const std::string kOwnKernel = "LIBXSTREAM_BACKGROUND_COMPILE=0";
const std::string kArrays = "stack += stack_at, a += a_at, b += b_at";
const std::string kStrides = "(row)*name##_row_stride + (column)*name##_column_stride";
const std::string kColumnsOnly = "(row)*name##_row_stride";

TEST_F(Miscompiled, StackKernelIsReplaced) {
  expect_takeover("smm d 2x2x2", kArrays, kArrays + " + 1", giving({24, 35, 32, 47}, multiply_stack), {kOwnKernel});
}

TEST_F(Miscompiled, GeneralStackKernelIsReplaced) {
  expect_takeover("smm d mixed-small", kArrays, kArrays + " + 1", giving({24, 35, 32, 47}, multiply_stack));
}

TEST_F(Miscompiled, StackKernelThatKeepsItsSumAfterARunIsReplaced) {
  expect_takeover("smm d 2x2x2", "sum->value[j][i] = 0;", "", giving({24, 35, 32, 47}, multiply_stack),
                  {kOwnKernel, "LIBXSTREAM_VARIANT=portable"});
}

TEST_F(Miscompiled, StackKernelThatDoesNotCompileIsReplaced) {
  if (const auto printed = with_miscompiled(kArrays, "nonsense", 1, giving({24, 35, 32, 47}, multiply_stack)))
    EXPECT_THAT(*printed, testing::HasSubstr("does not compile"));
}

TEST_F(Miscompiled, StackKernelThatDoesNotLaunchIsReplaced) {
  const auto job = giving({24, 35, 32, 47}, multiply_stack);
  if (const auto printed = with_miscompiled("long c_at, int size", "long c_at, int size, int extra", 1, job))
    EXPECT_THAT(*printed, testing::HasSubstr("does not run"));
}

TEST_F(Miscompiled, TransposeIsReplaced) {
  const std::string start = device().info().kind == DeviceKind::cpu ? "data + data_at" : "data += data_at";
  expect_takeover("transpose", start, start + " + 1", giving({5, 7, 6, 8}, [](const Arrays& on) {
                    libxstream_memcpy_d2d(on.b.data(), on.c.data(), 4 * sizeof(double), on.stream.get());
                    return libxstream_smm_transpose(LIBXSTREAM_REAL8, 2, 2, on.zeros.data(), 1, on.c.data(),
                                                    on.stream.get());
                  }));
}

TEST_F(Miscompiled, NormsAreReplaced) {
  expect_takeover("norms", "data[at] * data[at]", "data[at]", [] {
    const Arrays on;
    const DeviceArray<int> length(std::vector{4}, on.stream);
    const DeviceArray<float> norm(std::vector{-1.0F}, on.stream);
    EXPECT_EQ(c_calculate_norms(on.a.data(), 1, on.zeros.data(), length.data(), norm.data(), on.stream.get()), 0);
    EXPECT_THAT(contents(norm, on.stream), ElementsAre(30));
  });
}

TEST_F(Miscompiled, GemmIsReplaced) {
  expect_takeover("gemm d", "SCALAR(beta),\n", "SCALAR(alpha),\n", giving({24, 35, 32, 47}, [](const Arrays& on) {
                    return libxstream_blas_gemm(LIBXSTREAM_REAL8, LIBXSTREAM_COLUMN_MAJOR, LIBXSTREAM_NO_TRANSPOSE,
                                                LIBXSTREAM_NO_TRANSPOSE, 2, 2, 2, &kOne, on.a.data(), 2, on.b.data(), 2,
                                                &kOne, on.c.data(), 2, on.stream.get());
                  }));
}

TEST_F(Miscompiled, AxpyIsReplaced) {
  expect_takeover("combine", "term * term_stride", "0", giving({2, 3, 4, 5}, [](const Arrays& on) {
                    return libxstream_blas_axpy(LIBXSTREAM_REAL8, 4, &kOne, on.a.data(), 1, on.c.data(), 1,
                                                on.stream.get());
                  }));
}

TEST_F(Miscompiled, MirrorIsReplaced) {
  expect_takeover(
      "mirror", "max(row, first.y), min(row, first.y)", "row, first.y", giving({18, 35, 24, 47}, [](const Arrays& on) {
        return libxstream_blas_symm(LIBXSTREAM_REAL8, LIBXSTREAM_COLUMN_MAJOR, LIBXSTREAM_LEFT, LIBXSTREAM_LOWER, 2, 2,
                                    &kOne, on.a.data(), 2, on.b.data(), 2, &kOne, on.c.data(), 2, on.stream.get());
      }));
}

TEST_F(Miscompiled, GemvIsReplaced) {
  expect_takeover("gemv", "scaled(beta, old)", "old", giving({24, 35, 1, 1}, [](const Arrays& on) {
                    return libxstream_blas_gemv(LIBXSTREAM_REAL8, LIBXSTREAM_COLUMN_MAJOR, LIBXSTREAM_NO_TRANSPOSE, 2,
                                                2, &kOne, on.a.data(), 2, on.b.data(), 1, &kOne, on.c.data(), 1,
                                                on.stream.get());
                  }));
}

TEST_F(Miscompiled, TriangularSolveIsReplaced) {
  expect_takeover("triangular", kStrides, kColumnsOnly, giving({1, -0.25, 1, -0.25}, solve));
}

TEST_F(Miscompiled, WithNoVariantLeftTheCallIsRefusedAtOnceAndWritesNothing) {
  with_miscompiled(kStrides, kColumnsOnly, 100, [] {
    const Arrays on;
    EXPECT_REFUSED(solve(on), LIBXSTREAM_ERROR_BUILD, "failed its first-use check");
    driver().arm(Fault::broken_compiler, 1);
    EXPECT_REFUSED(solve(on), LIBXSTREAM_ERROR_BUILD, "failed its first-use check");
    EXPECT_FALSE(driver().disarm());
    EXPECT_THAT(contents(on.c, on.stream), testing::Each(1));
  });
}

}  // namespace
}  // namespace xs::test
