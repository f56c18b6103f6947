// What the native interface has beyond solver_test.cpp: complex types, values alone, upper triangles, and factors.
#include "libxstream_eigen.hpp"
#include "support/device.hpp"
#include "support/hermitian.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

using libxstream::DeviceArray;

template <class T>
class Lapack : public testing::Test {
 protected:
  using Reals = std::vector<libxstream::RealOf<T>>;
  static constexpr libxstream_type_t kType = libxstream::smm::type_of<T>();

  void SetUp() override {
    if (kEps<T> < 1e-10 && !device().info().has_fp64) GTEST_SKIP() << "no FP64";
    if (std::is_same_v<T, std::complex<float>> && !is_full_run()) GTEST_SKIP() << "its kernels take long to compile";
  }

  static std::vector<int> orders() {
    return is_full_run() ? std::vector{1, 2, 3, 17, 63, 64, 65, 128, 129, 200, 330, 530} : std::vector{1, 2, 64, 135};
  }
  static libxstream_triangle_t triangle_of(const Stored<T>& a) {
    return a.is_upper ? LIBXSTREAM_UPPER : LIBXSTREAM_LOWER;
  }

  // Calls `routine` with the triangle and a device copy of `a`, and fetches the result.
  template <class Routine>
  Stored<T> after(Stored<T> a, const Routine& routine) {
    const DeviceArray<T> array(a.values, stream_);
    routine(triangle_of(a), array.data());
    a.values = contents(array, stream_);
    return a;
  }

  Reals solve(libxstream_job_t job, Stored<T>& a, Stored<T>* b = nullptr) {
    const DeviceArray<libxstream::RealOf<T>> w(Reals(a.n + 1, NAN), stream_);
    a = after(a, [&](auto triangle, T* on_a) {
      if (b == nullptr) return libxstream::heevd(job, triangle, a.n, on_a, a.ld, w.data(), stream_);
      *b = after(*b, [&](auto, T* on_b) {
        libxstream::hegvd(job, triangle, a.n, on_a, a.ld, on_b, b->ld, w.data(), stream_);
      });
    });
    Reals values = contents(w, stream_);
    EXPECT_TRUE(std::isnan(values.back())) << "W is written beyond its end";
    values.pop_back();
    EXPECT_TRUE(std::ranges::is_sorted(values));
    return values;
  }

  void expect_solved(const Stored<T>& a, const std::optional<Stored<T>>& b = {}) {
    Stored<T> solved = a, kept = a;
    std::optional<Stored<T>> factor = b, other_factor = b;
    const Reals w = solve(LIBXSTREAM_VECTORS, solved, b ? &*factor : nullptr);
    const Full x = solved.whole(), bx = b ? b->hermitian() * x : x, values = diagonal_matrix(w, a.n);
    EXPECT_LT(distance<T>(bx * values, a.hermitian() * x), 10);
    EXPECT_LT(distance<T>(x.adjoint() * bx, identity(a.n)), 10);
    EXPECT_EQ(solved.poisoned(), (a.ld - a.n) * a.n) << "the padding is written";

    const Reals alone = solve(LIBXSTREAM_VALUES, kept, b ? &*other_factor : nullptr);
    EXPECT_LT(distance<T>(diagonal_matrix(alone, a.n), values) * a.n, 30);
    EXPECT_TRUE(have_same_bits(kept.values, a.values));
    if (!b) return;
    EXPECT_LT(distance<T>(factor->squared(), b->hermitian()), 4);
    EXPECT_EQ(factor->poisoned(), b->poisoned());
    EXPECT_TRUE(have_same_bits(factor->values, other_factor->values));
  }

  libxstream::Stream stream_;
};
using Types = testing::Types<float, double, std::complex<float>, std::complex<double>>;
TYPED_TEST_SUITE(Lapack, Types);

TYPED_TEST(Lapack, SolvesEigenproblemsFromEitherTriangle) {
  for (const int n : this->orders()) {
    for (const bool is_upper : {false, true}) {
      SCOPED_TRACE(formatted("n = {}, upper = {}", n, is_upper));
      Stored<TypeParam> a(random_hermitian<TypeParam>(n), is_upper);
      Stored<TypeParam> b(random_hermitian<TypeParam>(n, 3 * std::sqrt(n)), is_upper);
      // As in LAPACK, the diagonal's imaginary parts do not count.
      for (Stored<TypeParam>* matrix : {&a, &b}) matrix->set(n / 2, n / 2, {matrix->whole()(n / 2, n / 2).real(), NAN});
      this->expect_solved(a);
      this->expect_solved(a, b);
    }
  }
}

TYPED_TEST(Lapack, SolvesHardHermitianMatrices) {
  constexpr int n = 70;
  const double eps = kEps<TypeParam>, huge = eps < 1e-10 ? 1e200 : 1e30;
  const Full random = random_hermitian<TypeParam>(n), phases(n, [](int i, int j) {
    return i != j ? 0 : kIsComplex<TypeParam> ? std::polar(1.0, 1.0 * i * i) : 1;
  });
  const auto turned = [&](const Square& real) { return phases * Full(n, real) * phases.adjoint(); };
  const auto weighted = [&](const auto& weight) {
    return Full(n, [&](int i, int j) { return random(i, j) * static_cast<double>(weight(i, j)); });
  };
  int number = 0;
  for (const Full& matrix :
       {weighted([](int, int) { return 0; }), weighted([&](int, int) { return huge; }),
        weighted([&](int, int) { return 1 / huge; }), weighted([](int i, int j) { return std::abs(i - j) <= 1; }),
        weighted([](int i, int j) { return std::abs(i - j) != 1; }),
        weighted([&](int i, int j) { return std::abs(i - j) == 1 ? 1 / huge : 1; }),
        weighted([&](int i, int j) { return std::pow(huge, -(i + j) / (1.0 * n)); }),
        turned(with_spectrum(n, [](int i) { return i % 4 - 1; })),
        turned(with_spectrum(n, [&](int i) { return 1 + 10 * eps * i; }))}) {
    SCOPED_TRACE(++number);
    this->expect_solved(Stored<TypeParam>(matrix, false));
  }
}

TYPED_TEST(Lapack, FindsSimpleEigenvaluesExactly) {
  Stored<TypeParam> a(diagonal_matrix(std::vector{3.0, 0.0, -0.375, 3.0, 1.0}, 5), false);
  EXPECT_THAT(this->solve(LIBXSTREAM_VALUES, a), testing::ElementsAre(-0.375, 0, 1, 3, 3));
}

TYPED_TEST(Lapack, FactorsAndInverts) {
  using T = TypeParam;
  for (const int n : this->orders()) {
    for (const bool is_upper : {false, true}) {
      SCOPED_TRACE(formatted("n = {}, upper = {}", n, is_upper));
      const Stored<T> a(random_hermitian<T>(n, 2 * std::sqrt(n)), is_upper);
      const Stored<T> factor = this->after(a, [&](auto t, T* p) { libxstream::potrf(t, n, p, a.ld, this->stream_); });
      EXPECT_LT(distance<T>(factor.squared(), a.hermitian()), 4);
      const Stored<T> inverse =
          this->after(factor, [&](auto t, T* p) { libxstream::potri(t, n, p, a.ld, this->stream_); });
      EXPECT_LT(distance<T>(inverse.hermitian() * a.hermitian(), identity(n)), 10);
      for (const Stored<T>* result : {&factor, &inverse}) EXPECT_EQ(result->poisoned(), a.poisoned());
    }
  }
}

TYPED_TEST(Lapack, InvertsTriangles) {
  using T = TypeParam;
  for (const int n : this->orders()) {
    for (const int form : {0, 1, 2, 3}) {
      SCOPED_TRACE(formatted("n = {}, form {}", n, form));
      const bool is_unit = form >= 2;
      const Full random = random_hermitian<T>(n);
      Stored<T> a(
          Full(n, [&](int i, int j) { return i == j ? Complex(2, random_real()) : random(i, j) / std::sqrt(n); }),
          form % 2 == 1);
      for (int i = 0; is_unit && i < n; ++i) a.set(i, i, NAN);
      Stored<T> inverse = this->after(a, [&](auto triangle, T* p) {
        libxstream::trtri(triangle, is_unit ? LIBXSTREAM_UNIT : LIBXSTREAM_NON_UNIT, n, p, a.ld, this->stream_);
      });
      EXPECT_EQ(inverse.poisoned(), a.poisoned());
      for (int i = 0; is_unit && i < n; ++i) a.set(i, i, 1), inverse.set(i, i, 1);
      EXPECT_LT(distance<T>(a.triangle() * inverse.triangle(), identity(n)), 4);
    }
  }
}

TYPED_TEST(Lapack, FactorsAtTheEndsOfTheRange) {
  using T = TypeParam;
  const int top = std::numeric_limits<libxstream::RealOf<T>>::max_exponent - 4;
  for (const int exponent : {top, -top - 8}) {
    const Stored<T> a(Full(2, [&](int i, int j) { return std::ldexp(i != j ? 2 : 4 + 6 * i, exponent); }), false);
    const Full l = this->after(a, [&](auto t, T* p) { libxstream::potrf(t, 2, p, a.ld, this->stream_); }).triangle();
    const double unit = std::ldexp(1, exponent / 2);
    EXPECT_LT(distance<T>(l, Full(2, [&](int i, int j) { return i < j ? 0 : unit * (i > j ? 1 : 2 + i); })), 2);
  }
}

TYPED_TEST(Lapack, NamesTheFirstBadPivotAndChangesNothing) {
  using T = TypeParam;
  constexpr int n = 135;
  const auto expect_refused = [&](const auto& routine, int i, int j, double value, const char* cause) {
    Stored<T> a(random_hermitian<T>(n, 40), false);
    a.set(i, j, value), a.set(n - 1, n - 1, 0);
    std::int64_t info = -1;
    const Stored<T> kept = this->after(a, [&](auto triangle, T* p) {
      EXPECT_REFUSED(routine(this->kType, triangle, n, p, a.ld, &info, this->stream_.get()), LIBXSTREAM_ERROR_ARGUMENT,
                     cause);
    });
    EXPECT_EQ(info, i + 1) << cause;
    EXPECT_TRUE(have_same_bits(kept.values, a.values)) << cause;
  };
  expect_refused(libxstream_potrf, 0, 0, 0, "leading minor of order 1 is not positive");
  expect_refused(libxstream_potrf, 70, 70, -1, "leading minor of order 71 is not positive");
  expect_refused(libxstream_potrf, 100, 3, NAN, "order 101 is not finite");
  expect_refused(libxstream_potrf, 64, 64, INFINITY, "order 65 is not finite");
  expect_refused(libxstream_potri, 9, 9, 0, "element 10 of its diagonal is zero");
  expect_refused([](auto type, auto triangle,
                    auto... rest) { return libxstream_trtri(type, triangle, LIBXSTREAM_NON_UNIT, rest...); },
                 130, 130, 0, "element 131 of its diagonal is zero");
}

TEST(LapackArguments, AreRefusedByName) {
  const DeviceArray<float> a(16), w(4);
  constexpr auto kBad = LIBXSTREAM_ERROR_ARGUMENT;
  const auto no_triangle = static_cast<libxstream_triangle_t>(76);
  std::int64_t info = -1;
  EXPECT_EQ(libxstream_potrf(LIBXSTREAM_REAL4, LIBXSTREAM_UPPER, 0, nullptr, 0, &info, nullptr), LIBXSTREAM_SUCCESS);
  EXPECT_EQ(info, 0);
  EXPECT_REFUSED(libxstream_potrf(LIBXSTREAM_REAL4, no_triangle, 4, a.data(), 4, nullptr, nullptr), kBad,
                 "no triangle");
  EXPECT_REFUSED(libxstream_potri(LIBXSTREAM_COMPLEX4, LIBXSTREAM_LOWER, 4, a.data(), 4, nullptr, nullptr), kBad,
                 ": A ");
  EXPECT_REFUSED(libxstream_heevd(LIBXSTREAM_REAL4, static_cast<libxstream_job_t>(1), LIBXSTREAM_LOWER, 4, a.data(), 4,
                                  w.data(), nullptr),
                 kBad, "1 is no job");
}

TEST(LapackKernels, HaveNoRaceOrStrayAccessInOclgrind) {
  if (!is_child()) return expect_clean_in_oclgrind();
  const libxstream::Stream stream;
  const Stored<std::complex<float>> a(random_hermitian<std::complex<float>>(67, 20), true);
  const DeviceArray<std::complex<float>> array(a.values, stream);
  libxstream::potrf(LIBXSTREAM_UPPER, a.n, array.data(), a.ld, stream);
  libxstream::potri(LIBXSTREAM_UPPER, a.n, array.data(), a.ld, stream);
  Stored inverse = a;
  inverse.values = contents(array, stream);
  EXPECT_LT(distance<float>(inverse.hermitian() * a.hermitian(), identity(a.n)), 10);
  leave_oclgrind();
}

}  // namespace
}  // namespace xs::test
