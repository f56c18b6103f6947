#include <libaccel.h>

#include <thread>

#include "support/device.hpp"
#include "support/process.hpp"
#include "support/symmetric.hpp"

namespace xs::test {
namespace {

using testing::HasSubstr;

template <class T>
struct Routines;
template <>
struct Routines<float> {
  static constexpr auto gemm = cuda_sgemm;
  static constexpr auto syevd = cuda_ssyevd;
  static constexpr auto sygvd = cuda_ssygvd;
};
template <>
struct Routines<double> {
  static constexpr auto gemm = cuda_dgemm;
  static constexpr auto syevd = cuda_dsyevd;
  static constexpr auto sygvd = cuda_dsygvd;
};

class Context {
 public:
  Context() {
    EXPECT_EQ(load_cuda(), 0);
    int err = -1;
    handle_ = cuda_init(&err);
    EXPECT_EQ(err, 0);
  }
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() {
    int err = -1;
    cuda_finalize(handle_, &err);
    EXPECT_EQ(err, 0);
  }
  operator cuda_context_t() const { return handle_; }

 private:
  cuda_context_t handle_;
};

template <class T>
int solve(cuda_context_t context, Eigenproblem<T>& p) {
  int err = -1;
  if (p.b.empty()) {
    Routines<T>::syevd(context, p.n, p.a.data(), p.lda, p.w.data(), &err);
  } else {
    Routines<T>::sygvd(context, p.n, p.a.data(), p.lda, p.b.data(), p.ldb, p.w.data(), &err);
  }
  return err;
}

template <class T>
void expect_solved(cuda_context_t context, const Eigenproblem<T>& problem) {
  Eigenproblem solved = problem;
  ASSERT_EQ(solve(context, solved), 0);
  problem.expect_solution(solved);
}

// Random, with NaN between the columns.
template <class T>
struct Operand {
  Operand(int rows, int columns, char flag)
      : flag(flag),
        leading((is_plain() ? rows : columns) + 2),
        values(leading * (is_plain() ? columns : rows), kPoison<T>) {
    for (int j = 0; j < columns; ++j) {
      for (int i = 0; i < rows; ++i) values[index(i, j)] = static_cast<T>(random_real());
    }
  }
  [[nodiscard]] bool is_plain() const { return flag == 'N' || flag == 'n'; }
  [[nodiscard]] long index(int i, int j) const { return is_plain() ? i + j * leading : j + i * leading; }
  double operator()(int i, int j) const { return values[index(i, j)]; }

  char flag;
  long leading;
  std::vector<T> values;
};

// `c` may be `a` or `b`.
template <class T>
void expect_product(cuda_context_t context, int m, int n, int k, const Operand<T>& a, const Operand<T>& b, T beta,
                    Operand<T>& c) {
  constexpr T kAlpha = 1.5;
  std::vector<T> expected = c.values;
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < m; ++i) {
      double sum = 0;
      for (int p = 0; p < k; ++p) sum += a(i, p) * b(p, j);
      expected[c.index(i, j)] = static_cast<T>(kAlpha * sum + (beta == 0 ? 0 : beta * c(i, j)));
    }
  }
  int err = -1;
  Routines<T>::gemm(context, a.flag, b.flag, m, n, k, kAlpha, a.values.data(), a.leading, b.values.data(), b.leading,
                    beta, c.values.data(), c.leading, &err);
  ASSERT_EQ(err, 0);
  const T tolerance = 4 * static_cast<T>(k + 1) * std::numeric_limits<T>::epsilon();
  for (std::size_t i = 0; i < expected.size(); ++i) {
    ASSERT_TRUE(std::isnan(expected[i]) ? std::isnan(c.values[i]) : std::abs(c.values[i] - expected[i]) <= tolerance)
        << "element " << i << " is " << c.values[i] << ", not " << expected[i];
  }
}

template <class T>
class Accel : public testing::Test {
 protected:
  void SetUp() override {
    if (sizeof(T) == 8 && !device().info().has_fp64) GTEST_SKIP() << "no FP64";
  }
  Context context_;
};
using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(Accel, Reals);

TYPED_TEST(Accel, MultipliesWithEveryFlagAndEmptyExtents) {
  using T = TypeParam;
  for (const std::string flags : {"NN", "nT", "tn", "Cc"}) {
    for (const auto& [m, n, k] : {std::array{37, 21, 50}, {5, 4, 0}, {0, 4, 3}, {5, 0, 3}}) {
      SCOPED_TRACE(formatted("{} {}x{}x{}", flags, m, n, k));
      const Operand<T> a(m, k, flags[0]), b(k, n, flags[1]);
      Operand<T> c(m, n, 'N');
      expect_product<T>(this->context_, m, n, k, a, b, -0.3F, c);
      std::fill(c.values.begin(), c.values.end(), kPoison<T>);
      expect_product<T>(this->context_, m, n, k, a, b, 0, c);
    }
  }
}

TYPED_TEST(Accel, MultipliesIntoAnOperand) {
  using T = TypeParam;
  const int n = is_full_run() ? 500 : 70;
  Operand<T> a(n, n, 'N'), b(n, n, 'N');
  expect_product<T>(this->context_, n, n, n, a, Operand<T>(n, n, 'T'), 0, a);
  expect_product<T>(this->context_, n, n, n, Operand<T>(n, n, 'N'), b, 0.5, b);
}

TYPED_TEST(Accel, SolvesBothEigenproblems) {
  for (const int n : {0, 1, 75}) {
    expect_solved(this->context_, Eigenproblem<TypeParam>(random_symmetric(n)));
    expect_solved(this->context_, Eigenproblem<TypeParam>(random_symmetric(n), positive_definite(n)));
  }
}

TEST(AccelContexts, ServeThreadsAndOutliveEachOther) {
  const Context shared;
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 3; ++thread) {
    threads.emplace_back([&shared, thread] {
      expect_solved(Context(), Eigenproblem<float>(random_symmetric(40 + thread)));
      expect_solved(shared, Eigenproblem<float>(random_symmetric(50 + thread)));
    });
  }
}

// The call sets err to 1 and prints `cause`.
void expect_failure(const std::function<void(int*)>& call, const char* cause) {
  int err = 0;
  testing::internal::CaptureStderr();
  call(&err);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr(cause));
  EXPECT_EQ(err, 1) << cause;
}

TEST(AccelErrors, OfEigenproblemsLeaveTheArraysForTheFallback) {
  const Context context;
  const auto expect_refused = [](cuda_context_t handle, const Eigenproblem<float>& problem, const char* cause) {
    Eigenproblem tried = problem;
    expect_failure([&](int* err) { *err = solve(handle, tried); }, cause);
    EXPECT_TRUE(tried == problem) << cause;
  };
  const Eigenproblem<float> good(random_symmetric(30), positive_definite(30));
  const auto changed = [&](const std::function<void(Eigenproblem<float>&)>& change) {
    Eigenproblem problem = good;
    return change(problem), problem;
  };
  expect_refused(context, changed([](auto& p) { p.a[29] = NAN, p.b.clear(); }), "cuda_ssyevd: A has a NaN");
  expect_refused(context, changed([](auto& p) { p.b[1] = INFINITY; }), "cuda_ssygvd: B has a NaN or an infinity");
  expect_refused(context, changed([](auto& p) { p.b[1] = 100; }), "B is not positive definite");
  expect_refused(context, changed([](auto& p) { p.n = -2; }), "n is -2");
  expect_refused(context, changed([](auto& p) { p.ldb = 29; }), "leading dimension of B is 29");
  expect_refused(context, changed([](auto& p) { p.w = std::vector<float>(); }), "W is null");
  expect_refused(nullptr, good, "the context is null");
  const cuda_context_t finalized = Context();
  expect_refused(finalized, good, "was destroyed");
  expect_failure([&](int* err) { cuda_finalize(finalized, err); }, "cuda_finalize: the context");
  expect_solved(context, good);
}

TEST(AccelErrors, OfProductsLeaveCAsItWas) {
  const Context context;
  const std::vector<float> a(12, 1);
  std::vector<float> c(12, 7);
  const auto expect_refused = [&](cuda_context_t handle, char flag, int64_t m, const float* b, int64_t lda,
                                  const char* cause) {
    expect_failure(
        [&](int* err) { cuda_sgemm(handle, flag, 'N', m, 2, 3, 1, a.data(), lda, b, 3, 0, c.data(), 2, err); }, cause);
  };
  expect_refused(nullptr, 'N', 2, a.data(), 2, "cuda_sgemm: the context is null");
  expect_refused(context, 'X', 2, a.data(), 2, "trans_a is 'X'");
  expect_refused(context, '\0', 2, a.data(), 2, "trans_a is character 0");
  expect_refused(context, 'N', -1, a.data(), 2, "m is negative: -1");
  expect_refused(context, 'T', 2, a.data(), 2, "leading dimension of A is 2, but it is stored with 3 rows");
  expect_refused(context, 'N', 2, a.data(), INT64_MAX, "A is larger than any memory");
  expect_refused(context, 'N', 3, a.data(), 3, "leading dimension of C is 2");
  expect_refused(context, 'N', 2, nullptr, 2, "B is null");
  EXPECT_THAT(c, testing::Each(7.0F));
}

TEST(AccelErrors, WithoutBackendOrDeviceAreNoAbort) {
  if (!is_child()) return static_cast<void>(rerun({"LIBXSTREAM_DEVICE=no such device"}));
  const auto start = [](int* err) { EXPECT_EQ(cuda_init(err), nullptr); };
  expect_failure(start, "cuda_init needs a successful load_cuda()");
  expect_failure([](int* err) { cuda_dsyevd(nullptr, 0, nullptr, 0, nullptr, err); }, "load_cuda()");
  ASSERT_EQ(load_cuda(), 0);
  expect_failure(start, "LIBXSTREAM_DEVICE");
  start(nullptr);
}

}  // namespace
}  // namespace xs::test
