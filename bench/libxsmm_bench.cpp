// A CPU device beside LIBXSMM on the same cores. LIBXSMM gets every advantage: its threads own their C-blocks,
// and their shares of the stack are sorted out before the clock starts.
#include <benchmark/benchmark.h>
#include <libxsmm.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>

#include "bench/side_by_side.hpp"
#include "bench/smm_bench.hpp"
#include "cases/stack_case.hpp"
#include "runtime/runtime.hpp"

namespace xs::bench {
namespace {

std::map<std::string, double> speedups;

// Equal numbers of products, cut where the C-block changes in the order of C's offsets.
std::vector<std::vector<apps::Product>> shares_of(const apps::Stack& stack, std::size_t threads) {
  std::map<int, std::size_t> owners;
  for (const apps::Product& product : stack.products) ++owners[product.c];
  std::size_t before = 0;
  for (auto& [block, count] : owners) before += std::exchange(count, before * threads / stack.products.size());
  std::vector<std::vector<apps::Product>> shares(threads);
  for (const apps::Product& product : stack.products) shares[owners[product.c]].push_back(product);
  return shares;
}

void against_libxsmm(benchmark::State& state, const std::string& path) {
  Device& device = runtime().active_device();
  const apps::Stack stack = apps::read_stack(path);
  if (!stack.shape() || device.info().kind != DeviceKind::cpu) return state.SkipWithError("needs one shape and a CPU");
  const ScopedStream stream(device, "bench");
  apps::StackCase ours(*stream, ElementType::real8, stack);
  const apps::Measurement alone = apps::measure(ours, {.rounds = 1});
  if (!alone.is_right) return state.SkipWithError("the result is wrong");

  const auto [m, n, k] = *stack.shape();
  int last_a = 0, last_b = 0, last_c = 0;
  for (const apps::Product& p : stack.products)
    last_a = std::max(last_a, p.a), last_b = std::max(last_b, p.b), last_c = std::max(last_c, p.c);
  const auto values = [](int length) {
    return apps::random_values(ElementType::real8, static_cast<std::size_t>(length), 1);
  };
  std::vector<double> a = values(last_a + m * k), b = values(last_b + k * n), c = values(last_c + m * n);
  const int threads = device.info().compute_units;
  const auto shares = shares_of(stack, static_cast<std::size_t>(threads));
  const int prefetch = LIBXSMM_PREFETCH_AUTO;
  const libxsmm_dmmfunction kernel =
      libxsmm_dmmdispatch(m, n, k, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, &prefetch);
  if (kernel == nullptr) return state.SkipWithError("LIBXSMM has no kernel for this shape");
  const auto theirs = [&] {
#pragma omp parallel num_threads(threads)
    {
      const std::vector<apps::Product>& share = shares[static_cast<std::size_t>(omp_get_thread_num())];
      for (std::size_t i = 0; i < share.size(); ++i) {
        const apps::Product &now = share[i], &next = share[std::min(i + 1, share.size() - 1)];
        kernel(a.data() + now.a, b.data() + now.b, c.data() + now.c, a.data() + next.a, b.data() + next.b,
               c.data() + next.c);
      }
    }
  };
  // Idle OpenMP threads would spin on the cores that our turn needs.
  const auto park = [] { omp_pause_resource_all(omp_pause_soft); };
  const int calls = static_cast<int>(std::clamp(0.05 / alone.timing.seconds, 1.0, 200.0));
  const double seconds = compare(state, calls, {[&] { ours.run(); }, [&] { stream->synchronize(); }}, {theirs, park});
  state.counters["GFLOP/s"] = 1e-9 * alone.flops / seconds;
  speedups[path] = state.counters["speedup"];
  double logarithms = 0;
  for (const auto& [name, speedup] : speedups) logarithms += std::log(speedup);
  state.counters["geomean_so_far"] = std::exp(logarithms / static_cast<double>(speedups.size()));
}

}  // namespace

void register_libxsmm(const std::vector<std::string>& stack_files) {
  for (const std::string& path : stack_files) {
    const std::string name = "libxsmm/" + std::filesystem::path(path).filename().string();
    benchmark::RegisterBenchmark(name.c_str(), against_libxsmm, path)->Iterations(9)->UseManualTime();
  }
}

}  // namespace xs::bench
