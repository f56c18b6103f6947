// Eigenproblems, Cholesky factors and inverses with the operands on the device, beside cuSOLVER.
#include <benchmark/benchmark.h>

#include "bench/cuda_peer.hpp"
#include "bench/side_by_side.hpp"
#include "cases/eigen_case.hpp"
#include "runtime/runtime.hpp"

namespace xs::bench {
namespace {

using eigen::Task;

// One call at a time on a fresh copy of the matrix, as EigenCase times ours.
class Cusolver {
 public:
  Cusolver(const Cuda& cuda, ElementType type, Task task, int n) : cuda_(cuda), n_(n), task_(task) {
    if (handle_ == nullptr) library().call("cusolverDnCreate", &handle_);
    name_ = formatted("cusolverDn{}{}", is_complex(type) ? 'Z' : 'D', routine_name(task, type, false));
    const auto order = static_cast<std::size_t>(n), parts = static_cast<std::size_t>(parts_of(type));
    std::vector<double> values = apps::random_values(type, order * order, 1);
    for (std::size_t i = 0; i < order; ++i) {
      if (is_complex(type)) values[i * (order + 1) * parts + 1] = 0;
      if (!is_eigenproblem(task)) values[i * (order + 1) * parts] = 3 * std::sqrt(n);
    }
    bytes_ = values.size() * sizeof(double);
    first_ = cuda.allocate(bytes_), a_ = cuda.allocate(bytes_), w_ = cuda.allocate(order * sizeof(double));
    cuda.copy(first_.get(), values.data(), bytes_);
    call("_bufferSize", &length_);
    work_ = cuda.allocate(static_cast<std::size_t>(length_ + 1) * size_of(type)), info_ = cuda.allocate(sizeof(int));
  }

  double seconds() {
    cuda_.copy(a_.get(), first_.get(), bytes_);
    cuda_.synchronize();
    const double taken =
        apps::time_round([&] { call("", work_.get(), length_, info_.get()); }, [&] { cuda_.synchronize(); }, 1);
    int info = -1;
    cuda_.copy(&info, info_.get(), sizeof info);
    if (info != 0) throw std::runtime_error(formatted("{} gives info = {}", name_, info));
    return taken;
  }

 private:
  static const PeerLibrary& library() {
    static const PeerLibrary solver{"libcusolver.so", "libcusolver.so.12", "libcusolver.so.11"};
    return solver;
  }

  template <class... Last>
  void call(const std::string& suffix, Last... last) const {
    constexpr int kLower = 0;
    if (!is_eigenproblem(task_)) return library().call(name_ + suffix, handle_, kLower, n_, a_.get(), n_, last...);
    library().call(name_ + suffix, handle_, int{task_ == Task::vectors}, kLower, n_, a_.get(), n_, w_.get(), last...);
  }

  static inline void* handle_ = nullptr;
  const Cuda& cuda_;
  int n_, length_ = 0;
  Task task_;
  std::string name_;
  std::size_t bytes_ = 0;
  std::shared_ptr<void> first_, a_, w_, work_, info_;
};

void measure(benchmark::State& state, ElementType type, Task task) {
  const auto n = static_cast<int>(state.range());
  const ScopedStream stream(runtime().active_device(), "lapack");
  apps::EigenCase ours(*stream, type, n, {task});
  if (!ours.check().is_right) return state.SkipWithError("the result is wrong");
  std::optional<Cusolver> peer;
  if (const Cuda* cuda = Cuda::get()) peer.emplace(*cuda, type, task, n).seconds();
  std::vector<double> our_times, peer_times;
  while (state.KeepRunning()) {
    state.SetIterationTime(our_times.emplace_back(ours.time(1)));
    if (peer) peer_times.push_back(peer->seconds());
  }
  state.counters["ours_ms"] = 1e3 * apps::summarize(our_times).seconds;
  if (!peer) return;
  state.counters["cusolver_ms"] = 1e3 * apps::summarize(peer_times).seconds;
  state.counters["speedup"] = state.counters["cusolver_ms"] / state.counters["ours_ms"];
}

[[maybe_unused]] const bool kHasLapackCases = [] {
  for (const ElementType type : {ElementType::real8, ElementType::complex8}) {
    for (const Task task : {Task::vectors, Task::values, Task::potrf, Task::potri}) {
      const std::string name = formatted("lapack/{}{}{}", name_of(type), routine_name(task, type, false),
                                         task == Task::values ? "_values" : "");
      auto* added = add_case(name, [=](benchmark::State& state) { measure(state, type, task); });
      added->RangeMultiplier(2)->Range(256, 8192)->Iterations(5)->UseManualTime()->Unit(benchmark::kMillisecond);
    }
  }
  return true;
}();

}  // namespace
}  // namespace xs::bench
