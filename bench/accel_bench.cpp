// libaccel, with pageable host arrays in and out, beside the host's LAPACK and NVIDIA's libraries.
#include <benchmark/benchmark.h>
#include <libaccel.h>

#include <cmath>
#include <limits>

#include "bench/cuda_peer.hpp"
#include "bench/random_reals.hpp"
#include "bench/side_by_side.hpp"
#include "runtime/runtime.hpp"

namespace xs::bench {
namespace {

using Context = std::shared_ptr<ctx_opaque_>;

void require(bool holds, const char* fault) {
  if (!holds) throw std::runtime_error(fault);
}

Context open_context() {
  int err = load_cuda();
  const cuda_context_t context = err == 0 ? cuda_init(&err) : nullptr;
  require(err == 0, "libaccel does not start");
  return {context, [](cuda_context_t closed) { cuda_finalize(closed, nullptr); }};
}

Reals random_symmetric(std::size_t n, double shift) {
  Reals a = random_reals(n * n);
  for (std::size_t j = 0; j < n; ++j) {
    a[j + j * n] += shift;
    for (std::size_t i = 0; i < j; ++i) a[i + j * n] = a[j + i * n];
  }
  return a;
}

// a x, or a' x. Results are checked through a random x, which costs little.
Reals times(const Reals& a, const Reals& x, bool is_transposed = false) {
  const std::size_t n = x.size();
  Reals y(n);
  for (std::size_t j = 0; j < n; ++j) {
    for (std::size_t i = 0; i < n; ++i) y[is_transposed ? j : i] += a[i + j * n] * x[is_transposed ? i : j];
  }
  return y;
}

// Relative, in units of n eps.
double distance(const Reals& x, const Reals& y) {
  double differences = 0, squares = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    differences += (x[i] - y[i]) * (x[i] - y[i]);
    squares += y[i] * y[i];
  }
  return std::sqrt(differences / squares) / (static_cast<double>(x.size()) * std::numeric_limits<double>::epsilon());
}

struct Eigenproblem {
  // Fails unless `solved` has the eigenpairs. Returns the larger of the residual and the loss of orthogonality.
  double check(const Eigenproblem& solved) const {
    const auto times_b = [&](const Reals& x) { return b.empty() ? x : times(b, x); };
    const Reals x = random_reals(w.size()), vx = times(solved.a, x);
    Reals wx = x;
    for (std::size_t i = 0; i < wx.size(); ++i) wx[i] *= solved.w[i];
    const double residual = distance(times_b(times(solved.a, wx)), times(a, vx));
    const double orthogonality = distance(times(solved.a, times_b(vx), true), x);
    require(residual < 50 && orthogonality < 50, "the eigenpairs are wrong");
    return std::max(residual, orthogonality);
  }

  int n;
  Reals a, b, w;
};

using Solver = std::function<void(Eigenproblem&)>;

double median_seconds(const Eigenproblem& problem, int rounds, const Solver& solve, double* error = nullptr) {
  std::vector<double> seconds;
  Eigenproblem solved = problem;
  for (int round = 0; round < rounds; ++round) {
    solved = problem;
    const double start = apps::now_in_seconds();
    solve(solved);
    seconds.push_back(apps::now_in_seconds() - start);
  }
  const double found = problem.check(solved);
  if (error != nullptr) *error = found;
  return apps::summarize(seconds).seconds;
}

// The value that a Fortran subroutine leaves in the result's register means nothing.
void solve_with_lapack(const PeerLibrary& lapack, Eigenproblem& p, Reals& work) {
  std::vector<int> integers(3 + 5 * p.w.size());
  const int kind = 1, length = static_cast<int>(work.size()), integer_length = static_cast<int>(integers.size());
  constexpr std::size_t kLetters = 1;
  int info = -1;
  if (p.b.empty()) {
    lapack.status_of("dsyevd_", "V", "L", &p.n, p.a.data(), &p.n, p.w.data(), work.data(), &length, integers.data(),
                     &integer_length, &info, kLetters, kLetters);
  } else {
    lapack.status_of("dsygvd_", &kind, "V", "L", &p.n, p.a.data(), &p.n, p.b.data(), &p.n, p.w.data(), work.data(),
                     &length, integers.data(), &integer_length, &info, kLetters, kLetters);
  }
  require(info == 0, "LAPACK fails");
}

void compare_with_lapack(benchmark::State& state, const Eigenproblem& problem, double our_seconds) {
  static const PeerLibrary lapack{"libopenblas.so.0"};
  if (!lapack || problem.n > 4096) return;
  // With room for the blocked back-transformation, which the least workspace would not give.
  Reals work(2 * problem.a.size() + 128 * problem.w.size() + 8192);
  const double seconds =
      median_seconds(problem, problem.n > 2048 ? 1 : 3, [&](Eigenproblem& p) { solve_with_lapack(lapack, p, work); });
  state.counters["lapack_ms"] = 1e3 * seconds;
  state.counters["lapack_threads"] = lapack.status_of("openblas_get_num_threads");
  state.counters["speedup_lapack"] = seconds / our_seconds;
}

void compare_with_cusolver(benchmark::State& state, const Eigenproblem& problem, double our_seconds) {
  static const PeerLibrary solver{"libcusolver.so", "libcusolver.so.12", "libcusolver.so.11"};
  const Cuda* cuda = Cuda::get();
  static void* handle = nullptr;
  if (cuda == nullptr || (handle == nullptr && solver.status_of("cusolverDnCreate", &handle) != 0)) return;
  constexpr int kFirstKind = 1, kVectors = 1, kLower = 0;
  const std::size_t bytes = problem.a.size() * sizeof(double), b_bytes = problem.b.size() * sizeof(double);
  const auto a = cuda->allocate(bytes), b = cuda->allocate(bytes), w = cuda->allocate(bytes), info = cuda->allocate(4);
  const auto call = [&](const std::string& suffix, auto... last) {
    const int n = problem.n;
    if (b_bytes == 0)
      return solver.call("cusolverDnDsyevd" + suffix, handle, kVectors, kLower, n, a.get(), n, w.get(), last...);
    solver.call("cusolverDnDsygvd" + suffix, handle, kFirstKind, kVectors, kLower, n, a.get(), n, b.get(), n, w.get(),
                last...);
  };
  int length = 0;
  call("_bufferSize", &length);
  const auto work = cuda->allocate(static_cast<std::size_t>(length) * sizeof(double));
  std::vector<double> on_device;
  const double seconds = median_seconds(problem, 5, [&](Eigenproblem& p) {
    cuda->copy(a.get(), p.a.data(), bytes);
    cuda->copy(b.get(), p.b.data(), b_bytes);
    const Contender solve{[&] { call("", work.get(), length, info.get()); }, [&] { cuda->synchronize(); }};
    solve.wait();
    on_device.push_back(solve.seconds_per_call(1));
    cuda->copy(p.a.data(), a.get(), bytes);
    cuda->copy(p.b.data(), b.get(), b_bytes);
    cuda->copy(p.w.data(), w.get(), p.w.size() * sizeof(double));
  });
  state.counters["cusolver_ms"] = 1e3 * seconds;
  state.counters["cusolver_on_device_ms"] = 1e3 * apps::summarize(on_device).seconds;
  state.counters["speedup_cusolver"] = seconds / our_seconds;
}

void measure_eigenproblem(benchmark::State& state, bool has_b) {
  const auto n = static_cast<std::size_t>(state.range());
  const Eigenproblem problem{static_cast<int>(n), random_symmetric(n, 0),
                             has_b ? random_symmetric(n, 2 * std::sqrt(n)) : Reals(), Reals(n)};
  const Context context = open_context();
  const Solver solve = [&](Eigenproblem& p) {
    int err = 0;
    if (has_b) cuda_dsygvd(context.get(), p.n, p.a.data(), p.n, p.b.data(), p.n, p.w.data(), &err);
    if (!has_b) cuda_dsyevd(context.get(), p.n, p.a.data(), p.n, p.w.data(), &err);
    require(err == 0, "libaccel fails");
  };
  const BufferPool& pool = runtime().active_device().device_pool();
  const std::size_t held_before = pool.bytes_in_use();
  double error = 0;
  const double seconds = median_seconds(problem, 5, solve, &error);
  state.SetIterationTime(seconds);
  state.counters["error_n_eps"] = error;
  // The context still holds what the calls took.
  state.counters["memory_n2"] =
      static_cast<double>(pool.bytes_in_use() - held_before) / static_cast<double>(n * n * sizeof(double));
  compare_with_cusolver(state, problem, seconds);
  compare_with_lapack(state, problem, seconds);
}

void measure_product(benchmark::State& state) {
  const Cuda* cuda = Cuda::get();
  if (cuda == nullptr) return state.SkipWithError("there is no cuBLAS");
  const auto n = static_cast<int>(state.range());
  const std::size_t count = static_cast<std::size_t>(n) * static_cast<std::size_t>(n), bytes = count * sizeof(double);
  const Reals a = random_reals(count), b = random_reals(count), x = random_reals(static_cast<std::size_t>(n));
  Reals ours(count, NAN), peers(count, NAN);
  const Context context = open_context();
  const auto device_a = cuda->allocate(bytes), device_b = cuda->allocate(bytes), device_c = cuda->allocate(bytes);
  const double one = 1, zero = 0;
  const auto offload = [&] {
    int err = 0;
    cuda_dgemm(context.get(), 'N', 'N', n, n, n, one, a.data(), n, b.data(), n, zero, ours.data(), n, &err);
    require(err == 0, "libaccel fails");
  };
  const auto copy_and_multiply = [&] {
    cuda->copy(device_a.get(), a.data(), bytes);
    cuda->copy(device_b.get(), b.data(), bytes);
    cuda->gemm('D', 0, 0, n, n, n, &one, device_a.get(), n, device_b.get(), n, &zero, device_c.get(), n);
    cuda->copy(peers.data(), device_c.get(), bytes);
  };
  compare(state, 1, {offload, [] {}}, {copy_and_multiply, [] {}});
  const Reals expected = times(a, times(b, x));
  require(distance(times(ours, x), expected) < 1 && distance(times(peers, x), expected) < 1, "a product is wrong");
}

void add(const char* name, std::initializer_list<int> orders, int iterations,
         const std::function<void(benchmark::State&)>& measure) {
  auto* added = add_case(name, measure);
  for (const int n : orders) added->Arg(n);
  added->Iterations(iterations)->UseManualTime()->Unit(benchmark::kMillisecond);
}

[[maybe_unused]] const bool kIsRegistered = [] {
  for (const bool has_b : {false, true}) {
    // A measurement has its own rounds.
    add(has_b ? "accel/dsygvd" : "accel/dsyevd", {256, 1024, 4096, 8192}, 1, [has_b](benchmark::State& state) {
      while (state.KeepRunning()) measure_eigenproblem(state, has_b);
    });
  }
  add("accel/dgemm", {2048, 8192}, 5, measure_product);
  return true;
}();

}  // namespace
}  // namespace xs::bench
