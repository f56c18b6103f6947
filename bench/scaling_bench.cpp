// Each job at its usual size and at ten times that. Time and memory should grow tenfold at most.
#include <benchmark/benchmark.h>
#include <malloc.h>

#include <deque>

#include "cases/timing.hpp"
#include "io/shapes.hpp"
#include "io/stack.hpp"
#include "libxstream.hpp"
#include "results/recorder.hpp"
#include "runtime/runtime.hpp"
#include "smm/stacks.hpp"
#include "support/format.hpp"

namespace xs::bench {
namespace {

// Times what lies between start() and stop(), and counts the heap that the job then holds.
class Meter {
 public:
  void start() { seconds = -apps::now_in_seconds(); }
  void stop() {
    seconds += apps::now_in_seconds();
    bytes = heap() - before_;
  }
  double seconds = 0, bytes = 0;

 private:
  static double heap() { return static_cast<double>(::mallinfo2().uordblks + ::mallinfo2().hblkhd); }
  double before_ = heap();
};

void scale(benchmark::State& state, int usual, void (*job)(int, Meter&)) {
  const auto measure = [&](int size) {
    libxstream::check(libxstream_finalize());  // empties the pools
    Meter meter;
    job(size, meter);
    return meter;
  };
  measure(usual);
  while (state.KeepRunning()) {
    const Meter small = measure(usual), large = measure(10 * usual);
    state.SetIterationTime(large.seconds);
    state.counters["time_growth"] = large.seconds / small.seconds;
    state.counters["usual_MB"] = 1e-6 * small.bytes;
    state.counters["tenfold_MB"] = 1e-6 * large.bytes;
  }
}

void mixed_stack(int size, Meter& meter) {
  const apps::Stack stack = apps::mixed_stack({4, 5, 13, 22}, size);
  std::size_t length = 0;
  for (const apps::Product& p : stack.products)
    length = std::max(length, static_cast<std::size_t>(std::max({p.a, p.b, p.c})) + std::size_t{22} * 22);
  const libxstream::Stream stream;
  const libxstream::DeviceArray<double> a(length), c(length);
  a.zero(stream);
  c.zero(stream);
  stream.sync();
  meter.start();
  libxstream::smm::multiply(std::span(stack.products), LIBXSTREAM_B_TRANSPOSED, a.data(), a.data(), c.data(), stream);
  stream.sync();
  meter.stop();
}

// Finding the parameters of each shape among as many tuned entries. Compiling is the same for every shape.
void tuned_shapes(int count, Meter& meter) {
  const DeviceInfo& device = runtime().active_device().info();
  const auto problem = [](int index) {
    return apps::uniform_problem(ElementType::real8, {1 + index % 20, 1 + index / 20 % 20, 1 + index / 400});
  };
  const std::string variant(rank_variants<smm::Stacks>(device, problem(0), "").front()->name);
  std::vector<ParameterSource> sources = {{"tuned", {}}};
  for (int index = 0; index < count; ++index)
    sources[0].add({device.name, std::string(smm::Stacks::kName), "d", describe(problem(index)), variant, {}});
  meter.start();
  for (int index = 0; index < count; ++index)
    benchmark::DoNotOptimize(candidates_for<smm::Stacks>(device, problem(index), "", &sources));
  meter.stop();
}

void live_allocations(int count, Meter& meter) {
  const libxstream::Stream stream;
  std::deque<libxstream::DeviceArray<double>> arrays;
  meter.start();
  while (std::ssize(arrays) < count) arrays.emplace_back(100).zero(stream);
  stream.sync();
  meter.stop();
}

// Writing the rows, and reading them all.
void stored_rows(int count, Meter& meter) {
  const std::filesystem::path file = std::filesystem::temp_directory_path() / formatted("xsbench-{}.db", ::getpid());
  {
    apps::Store store(file, apps::Store::Access::write);
    apps::CommonOptions options;
    options.database = file;
    apps::Recorder recorder(options, runtime().active_device().info());
    meter.start();
    for (int row = 0; row < count; ++row)
      recorder.add({"smm", "d", formatted("{}x5x5", row), 10, "cpu", "", "default", {1e-5, 0.01, 7}, 1e6, 1e5});
    if (store.select("SELECT problem FROM measurements").size() != static_cast<std::size_t>(count))
      throw std::runtime_error("rows are missing");
    meter.stop();
  }
  std::filesystem::remove(file);
}

#define SCALING(job, usual) \
  BENCHMARK_CAPTURE(scale, job, usual, job)->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond)
SCALING(mixed_stack, 30000);
SCALING(tuned_shapes, 200);
SCALING(live_allocations, 2000);
SCALING(stored_rows, 1000);

}  // namespace
}  // namespace xs::bench
