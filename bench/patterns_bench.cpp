// Users' kernels and GSParLib's patterns, beside the device's copy and raw OpenCL.
#include <benchmark/benchmark.h>

#include <cmath>
#include <future>
#include <numeric>
#include <random>

#include "GSPar.hpp"
#include "bench/side_by_side.hpp"
#include "libxstream_kernel.hpp"
#include "runtime/runtime.hpp"

namespace xs::bench {
namespace {

using GSPar::Driver::OpenCL::Instance;
using GSPar::Pattern::Map;
using GSPar::Pattern::Reduce;

constexpr float kFactor = 1.7F;
const char* const kScale = "to[x] = factor * a[x];";
const char* const kRawScale =
    "kernel void scale(global const float* a, float factor, global float* to) {"
    "  to[get_global_id(0)] = factor * a[get_global_id(0)]; }";

std::vector<float> random_floats(std::size_t count) {
  std::minstd_rand random;
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random()) * 0x1p-31F;
  return values;
}

// Random floats, on the host and on the device.
struct Resident {
  explicit Resident(std::vector<float> values) : host(std::move(values)) { memory->copyIn(); }

  [[nodiscard]] cl::Buffer buffer() const { return cl::Buffer(memory->getBaseMemoryObject(), true); }
  void bind(GSPar::Pattern::BaseParallelPattern& pattern, const char* name) const {
    pattern.setParameter<float*>(name, memory.get(), GSPAR_PARAM_PRESENT);
  }
  const std::vector<float>& fetched() {
    memory->copyOut();
    return host;
  }

  std::vector<float> host;
  std::unique_ptr<GSPar::Driver::OpenCL::MemoryObject> memory{Instance::getInstance()->getGpu(0)->malloc(host)};
};

cl::CommandQueue raw_queue() { return {runtime().active_device().context(), runtime().active_device().info().handle}; }

// 1 GiB on a GPU.
std::size_t large_count() {
  return std::min(std::size_t{1} << 30U, runtime().active_device().info().memory / 32) / sizeof(float);
}

// Each call of both waits for its end. Bandwidths count what is read and what is written.
void compare_with_copy(benchmark::State& state, GSPar::Pattern::BaseParallelPattern& pattern, int arrays,
                       const Resident& from) {
  const std::size_t bytes = from.memory->getSize();
  const cl::CommandQueue queue = raw_queue();
  const cl::Buffer target(runtime().active_device().context(), CL_MEM_READ_WRITE, bytes);
  const auto copy = [&] {
    queue.enqueueCopyBuffer(from.buffer(), target, 0, 0, bytes);
    queue.finish();
  };
  const double seconds = compare(state, 4,
                                 {[&] {
                                    pattern.run<Instance>({from.host.size(), 0});
                                  },
                                  [] {}},
                                 {copy, [] {}});
  state.counters["GB/s"] = 1e-9 * arrays * static_cast<double>(bytes) / seconds;
  state.counters["of_copy"] = state.counters["speedup"] * arrays / 2;
}

void map_bandwidth(benchmark::State& state, bool adds) {
  const Resident a(random_floats(large_count())), b({a.host.rbegin(), adds ? a.host.rend() : a.host.rbegin()});
  Resident to(std::vector<float>(a.host.size(), -1));
  Map map(adds ? "to[x] = a[x] + b[x];" : kScale);
  map.setParameter("factor", kFactor);
  a.bind(map, "a");
  b.bind(map, "b");
  to.bind(map, "to");
  compare_with_copy(state, map, adds ? 3 : 2, a);
  const std::vector<float>& result = to.fetched();
  for (std::size_t x = 0; x < result.size(); ++x) {
    if (result[x] != (adds ? a.host[x] + b.host[x] : kFactor * a.host[x])) return state.SkipWithError("wrong result");
  }
}

void reduce_bandwidth(benchmark::State& state, bool adds) {
  const Resident a(random_floats(large_count()));
  float result = -1;
  Reduce reduce("a", adds ? "+" : "max", "result");
  a.bind(reduce.setParameter("result", sizeof result, &result, GSPAR_PARAM_OUT), "a");
  compare_with_copy(state, reduce, 1, a);
  const double exact = adds ? std::accumulate(a.host.begin(), a.host.end(), 0.0) : *std::ranges::max_element(a.host);
  if (!(std::abs(result - exact) <= (adds ? 1e-6 * exact : 0))) state.SkipWithError("wrong result");
}

// Sets the arguments, and launches one group.
struct RawLaunch {
  void operator()() {
    kernel.setArg(0, a);
    kernel.setArg(1, kFactor);
    kernel.setArg(2, to);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(256), cl::NDRange(256));
  }

  cl::Buffer a{runtime().active_device().context(), CL_MEM_READ_WRITE, 1024};
  cl::Buffer to{runtime().active_device().context(), CL_MEM_READ_WRITE, 1024};
  cl::CommandQueue queue = raw_queue();
  cl::Kernel kernel{runtime().active_device().programs().get({"the raw kernel", kRawScale, ""}), "scale"};
};

void pattern_rerun(benchmark::State& state, bool reduces) {
  const Resident a(random_floats(256));
  Resident to(std::vector<float>(256, -1));
  Map map(kScale);
  Reduce reduce("a", "max", "to");
  auto& pattern = reduces ? reduce.setParameter("factor", kFactor) : map.setParameter("factor", kFactor);
  a.bind(pattern, "a");
  to.bind(pattern, "to");
  pattern.compile<Instance>({256, 0});
  RawLaunch raw;
  const auto theirs = [&] {
    raw();
    raw.queue.finish();
  };
  compare(state, 100, {[&] { pattern.run<Instance>(); }, [] {}}, {theirs, [] {}});
  if (to.fetched()[0] != (reduces ? *std::ranges::max_element(a.host) : kFactor * a.host[0]))
    state.SkipWithError("wrong result");
}

void user_kernel_launch(benchmark::State& state, int offset) {
  const libxstream::Stream stream;
  const std::vector<float> values = random_floats(512);
  std::vector<float> result(256, -1);
  const libxstream::DeviceArray<float> a(values, stream), to(result, stream);
  const libxstream::Kernel kernel(kRawScale, "scale");
  RawLaunch raw;
  const auto ours = [&] { kernel.launch_in_groups(stream, 256, 256, a.data() + offset, kFactor, to); };
  compare(state, 100, {ours, [&] { stream.sync(); }}, {std::ref(raw), [&] { raw.queue.finish(); }});
  to.download(result, stream);
  if (result[0] != kFactor * values[static_cast<std::size_t>(offset)]) state.SkipWithError("wrong result");
}

// Items of 1024 floats, each of which comes from the host and returns there. Each element takes `steps` dependent
// steps.
class ItemStream {
 public:
  explicit ItemStream(int steps) : steps_(steps) {
    map_.setParameter("steps", steps);
    for (std::size_t item = 0; item < kItems; ++item) {
      inputs_.push_back(&in_[item * kSize]);
      outputs_.push_back(&out_[item * kSize]);
    }
  }

  [[nodiscard]] std::unique_ptr<Map> clone() const { return std::unique_ptr<Map>(map_.clone<Instance>()); }

  void run_singly(Map& map, std::size_t first, std::size_t count) const {
    for (std::size_t item = first; item < first + count; ++item) {
      map.setParameter("in", kBytes, inputs_[item]).setParameter("out", kBytes, outputs_[item], GSPAR_PARAM_OUT);
      map.run<Instance>({kSize, 0});
    }
  }

  void run_in_batches(Map& map, std::size_t batch) const {
    for (std::size_t item = 0; item < kItems; item += batch) {
      map.setBatchSize(batch).setBatchedParameter("in", kBytes, &inputs_[item]);
      map.setBatchedParameter("out", kBytes, &outputs_[item], GSPAR_PARAM_OUT).run<Instance>({kSize, 0});
    }
  }

  // Of a sample, after `run` alone.
  bool is_right_after(const std::function<void()>& run) {
    std::ranges::fill(out_, -1);
    run();
    for (std::size_t at = 0; at < in_.size(); at += 997) {
      float value = in_[at];
      for (int done = 0; done < steps_; ++done) value = std::fma(value, value, -1.5F);
      if (out_[at] != value) return false;
    }
    return true;
  }

  static constexpr std::size_t kItems = 1024;

 private:
  static constexpr std::size_t kSize = 1024, kBytes = kSize * sizeof(float);

  int steps_;
  Map map_{
      "float value = in[x]; for (int done = 0; done < steps; ++done) value = fma(value, value, -1.5f); out[x] = "
      "value;"};
  std::vector<float> in_ = random_floats(kItems * kSize), out_ = in_;
  std::vector<float*> inputs_, outputs_;
};

// Beside one pattern that takes one item at a time.
void pattern_stream(benchmark::State& state, bool in_batches) {
  if (state.range(0) > 1 && runtime().active_device().info().kind == DeviceKind::cpu) {
    return state.SkipWithError("takes minutes on a CPU");
  }
  ItemStream items(static_cast<int>(state.range(0)));
  const std::array clones{items.clone(), items.clone(), items.clone(), items.clone()};
  const auto single = items.clone();
  const auto ours = [&] {
    if (in_batches) return items.run_in_batches(*clones[0], 64);
    const std::size_t share = ItemStream::kItems / clones.size();
    std::vector<std::future<void>> threads;
    for (std::size_t index = 0; index < clones.size(); ++index) {
      threads.push_back(
          std::async(std::launch::async, [&, index] { items.run_singly(*clones[index], index * share, share); }));
    }
    for (auto& thread : threads) thread.get();
  };
  const double seconds =
      compare(state, 1, {ours, [] {}}, {[&] { items.run_singly(*single, 0, ItemStream::kItems); }, [] {}});
  state.counters["items/s"] = ItemStream::kItems / seconds;
  if (!items.is_right_after(ours)) state.SkipWithError("wrong result");
}

BENCHMARK_CAPTURE(map_bandwidth, scale, false)->Iterations(15)->UseManualTime();
BENCHMARK_CAPTURE(map_bandwidth, add, true)->Iterations(15)->UseManualTime();
BENCHMARK_CAPTURE(reduce_bandwidth, sum, true)->Iterations(15)->UseManualTime();
BENCHMARK_CAPTURE(reduce_bandwidth, max, false)->Iterations(15)->UseManualTime();
BENCHMARK_CAPTURE(pattern_rerun, map, false)->Iterations(50)->UseManualTime();
BENCHMARK_CAPTURE(pattern_rerun, reduce, true)->Iterations(50)->UseManualTime();
BENCHMARK_CAPTURE(user_kernel_launch, start, 0)->Iterations(50)->UseManualTime();
BENCHMARK_CAPTURE(user_kernel_launch, interior, 3)->Iterations(50)->UseManualTime();
BENCHMARK_CAPTURE(pattern_stream, four_clones, false)->Arg(1)->Arg(10000)->Arg(40000)->Iterations(5)->UseManualTime();
BENCHMARK_CAPTURE(pattern_stream, batches_of_64, true)->Arg(1)->Arg(10000)->Arg(40000)->Iterations(5)->UseManualTime();

}  // namespace
}  // namespace xs::bench
