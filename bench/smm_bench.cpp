#include "bench/smm_bench.hpp"

#include <benchmark/benchmark.h>

#include "cases/stack_case.hpp"
#include "cases/transpose_case.hpp"
#include "runtime/runtime.hpp"
#include "support/format.hpp"

namespace xs::bench {
namespace {

void add(const std::string& name, const std::function<std::unique_ptr<apps::Case>(Stream&)>& make_case) {
  const auto body = [make_case](benchmark::State& state) {
    const ScopedStream stream(runtime().active_device(), "bench");
    while (state.KeepRunning()) {
      const apps::Measurement result = apps::measure(*make_case(*stream), {});
      if (!result.is_right) return state.SkipWithError("the result is wrong");
      state.SetIterationTime(result.timing.seconds);
      state.SetLabel(result.variant);
      state.counters["GFLOP/s"] = 1e-9 * result.flops / result.timing.seconds;
      state.counters["GB/s"] = 1e-9 * result.bytes / result.timing.seconds;
    }
  };
  // One iteration, since measure() times its own rounds.
  benchmark::RegisterBenchmark(name.c_str(), body)->Iterations(1)->UseManualTime()->Unit(benchmark::kMicrosecond);
}

void add_stack(const std::string& name, ElementType type, const std::function<apps::Stack()>& make) {
  add(formatted("smm/{}/{}", name_of(type), name),
      [=](Stream& stream) { return std::make_unique<apps::StackCase>(stream, type, make()); });
}

void add_shape(ElementType type, smm::Shape shape) {
  add_stack(describe(shape), type, [=] { return apps::realistic_stack(shape, apps::usual_stack_size(shape)); });
}

}  // namespace

void register_stacks(const std::vector<std::string>& stack_files) {
  for (const std::string& path : stack_files) {
    add_stack(std::filesystem::path(path).filename(), ElementType::real8, [=] { return apps::read_stack(path); });
  }
  for (const ElementType type : kElementTypes) add_shape(type, {23, 23, 23});
  for (const int side : {5, 13, 32, 64, 100, 200}) add_shape(ElementType::real8, {side, side, side});
  add_shape(ElementType::real8, {100, 10, 10});
  for (const int side : {5, 23, 80}) {
    add(formatted("transpose/d/{0}x{0}", side), [=](Stream& stream) {
      return std::make_unique<apps::TransposeCase>(stream, ElementType::real8, side, side,
                                                   apps::usual_stack_size({side, side, 1}));
    });
  }
}

}  // namespace xs::bench
