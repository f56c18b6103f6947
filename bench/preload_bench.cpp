// Each routine of the preloaded library at its default settings, beside the host's library alone. It has most to lose
// on small matrices, which it only passes on, and at the order from which it offloads. The host's LAPACK
// reaches its own BLAS through the preloaded library in both cases.
#include <benchmark/benchmark.h>
#include <dlfcn.h>

#include "bench/side_by_side.hpp"
#include "cases/offload_race.hpp"
#include "support/cores.hpp"
#include "support/format.hpp"

namespace xs::bench {
namespace {

constexpr int kLargest = 4096;

void do_nothing() {}

void beside_the_host(benchmark::State& state, const dense::Crossover& crossover) {
  static const apps::HostLibrary host("liblapack.so.3");
  if (::dlopen("libxstream_blas.so.0", RTLD_LAZY | RTLD_NOLOAD) == nullptr)
    throw std::runtime_error(
        "there is no libxstream_blas.so.0 in LD_PRELOAD, ahead of liblapack.so.3 and libblas.so.3");
  void* routine =
      ::dlsym(RTLD_DEFAULT, formatted("{}{}_", name_of(crossover.type), apps::host_routine_of(crossover)).c_str());
  // Making the arguments and reading the clock take as long as the smallest product, and would hide a loss.
  const double idle = apps::race(reinterpret_cast<void*>(&do_nothing), host, crossover, 16).device.timing.seconds;
  std::vector<double> our_times, peer_times;
  while (state.KeepRunning()) {
    const apps::Race race = apps::race(routine, host, crossover, state.range());
    if (!race.device.is_right) throw std::runtime_error("the results differ");
    // The device sums in another order.
    if ((race.device.error == 0) != (state.range() < dense::cautious_order(crossover)))
      throw std::runtime_error("the call ran on the wrong side");
    state.SetIterationTime(our_times.emplace_back(race.device.timing.seconds - idle));
    peer_times.push_back(race.host.timing.seconds - idle);
  }
  state.counters["ours_us"] = 1e6 * apps::summarize(our_times).seconds;
  state.counters["peer_us"] = 1e6 * apps::summarize(peer_times).seconds;
}

[[maybe_unused]] const bool kHasPreloadCases = [] {
  for (const ElementType type : kElementTypes) {
    for (const std::string_view routine : dense::kOffloaded) {
      if (!is_complex(type) && routine.starts_with("he")) continue;
      const dense::Crossover crossover{std::string(routine), type, usable_cores()};
      const auto add = [&](const char* group, int order, int rounds) {
        add_case(formatted("preload/{}/{}_{}", group, name_of(type), routine),
                 [=](benchmark::State& state) { beside_the_host(state, crossover); })
            ->Arg(order)
            ->Iterations(rounds)
            ->UseManualTime();
      };
      const int threshold = dense::cautious_order(crossover);
      for (int order = 16; order < threshold; order *= 2) add("passed_on", order, order <= 128 ? 3 : 1);
      add("offloaded", threshold, 1);
      if (threshold < kLargest) add("offloaded", kLargest, 1);
    }
  }
  return true;
}();

}  // namespace
}  // namespace xs::bench
