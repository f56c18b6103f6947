// What the runtime adds to raw OpenCL. Each benchmark alternates the two in short bursts, since the cost of a
// launch drifts by more than the difference.
#include <benchmark/benchmark.h>

#include <cstring>
#include <vector>

#include "api/handles.hpp"
#include "bench/side_by_side.hpp"
#include "libxstream.hpp"
#include "libxstream_dbcsr.h"
#include "runtime/memory/memory.hpp"
#include "runtime/runtime.hpp"
#include "smm/stacks.hpp"

namespace xs::bench {
namespace {

using libxstream::DeviceArray;

// Raw OpenCL objects in the library's context.
struct Raw {
  Device& device = runtime().active_device();
  cl::CommandQueue queue{device.context(), device.info().handle};

  [[nodiscard]] cl::Buffer buffer(std::size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE) const {
    return {device.context(), flags, bytes};
  }
};

// The adapter's kernel on a stack of one 1x1x1 product, whose size alternates so that arguments change.
void launch(benchmark::State& state, bool raw_by_address) {
  const libxstream::Stream stream;
  const DeviceArray<int> stack(std::vector{1, 1, 1, 1, 1, 1}, stream);
  const DeviceArray<double> a(std::vector{0.5}, stream), b(std::vector{0.5}, stream), c(std::vector{0.0}, stream);
  const Raw raw;
  const smm::Problem problem{ElementType::real8, smm::StackKind::uniform, {1, 1, 1}};
  const Variant<smm::Stacks>& variant = *rank_variants<smm::Stacks>(raw.device.info(), problem, "").front();
  const smm::StackRecipe recipe =
      variant.recipe(raw.device.info(), problem, variant.defaults(raw.device.info(), problem));
  cl::Kernel kernel(raw.device.programs().get(recipe.source), "multiply");
  const smm::StackGrid geometry = recipe.schedule(2);
  std::vector<Array> arrays;
  for (const void* pointer : std::vector<const void*>{stack.data(), a.data(), b.data(), c.data()}) {
    BufferView view = memory().view(pointer, 0, "an array");
    if (!raw_by_address) view.address = 0;
    arrays.emplace_back(view, arrays.empty() ? sizeof(int) : sizeof(double), arrays.empty() ? 0 : 1);
  }
  const std::size_t items = geometry.grid.groups * geometry.grid.group_size;
  int size = 1;

  const auto ours = [&] {
    libxstream::check(libsmm_acc_process(nullptr, stack.data(), size = 3 - size, dbcsr_type_real_8, a.data(), b.data(),
                                         c.data(), 1, 1, 1, 80, 1, stream.get(), stream.get()));
  };
  const auto theirs = [&] {
    cl_uint index = 0;
    for (const Array& array : arrays) {
      kernel.setArg(index++, sizeof(cl_mem), &array.buffer);
      kernel.setArg(index++, array.offset);
    }
    kernel.setArg(index++, size = 3 - size);
    kernel.setArg(index, geometry.division);
    check_cl(clEnqueueNDRangeKernel(raw.queue(), kernel(), 1, nullptr, &items, &geometry.grid.group_size, 0, nullptr,
                                    nullptr),
             "launch");
  };
  compare(state, 100, {ours, [&] { stream.sync(); }}, {theirs, [&] { raw.queue.finish(); }});
}

void pinned_copy(benchmark::State& state, bool is_upload) {
  const auto bytes = static_cast<std::size_t>(state.range(0));
  const libxstream::Stream stream;
  const Raw raw;
  const OwnedMemory pinned(raw.device, bytes, Placement::pinned_host), on_device(raw.device, bytes);
  const cl::Buffer raw_pinned = raw.buffer(bytes, CL_MEM_ALLOC_HOST_PTR), raw_on_device = raw.buffer(bytes);
  void* raw_host = raw.queue.enqueueMapBuffer(raw_pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
  std::memset(pinned.get(), 1, bytes);
  std::memset(raw_host, 1, bytes);
  libxstream::check(libxstream_memcpy_h2d(pinned.get(), on_device.get(), bytes, stream.get()));
  raw.queue.enqueueWriteBuffer(raw_on_device, CL_TRUE, 0, bytes, raw_host);

  const auto ours = [&] {
    libxstream::check(is_upload ? libxstream_memcpy_h2d(pinned.get(), on_device.get(), bytes, stream.get())
                                : libxstream_memcpy_d2h(on_device.get(), pinned.get(), bytes, stream.get()));
  };
  const auto theirs = [&] {
    is_upload ? raw.queue.enqueueWriteBuffer(raw_on_device, CL_FALSE, 0, bytes, raw_host)
              : raw.queue.enqueueReadBuffer(raw_on_device, CL_FALSE, 0, bytes, raw_host);
  };
  const double seconds = compare(state, bytes < (1U << 24U) ? 20 : 2, {ours, [&] { stream.sync(); }},
                                 {theirs, [&] { raw.queue.finish(); }});
  state.counters["GB/s"] = 1e-9 * static_cast<double>(bytes) / seconds;
  raw.queue.enqueueUnmapMemObject(raw_pinned, raw_host);
}

void event_record(benchmark::State& state) {
  const libxstream::Stream stream;
  const libxstream::Event event;
  const Raw raw;
  const auto theirs = [&] {
    cl::Event marker;
    raw.queue.enqueueMarkerWithWaitList(nullptr, &marker);
    raw.queue.flush();
  };
  compare(state, 100, {[&] { event.record(stream); }, [&] { stream.sync(); }}, {theirs, [&] { raw.queue.finish(); }});
}

// A raw buffer exists only once it has been used.
void allocate_and_free(benchmark::State& state) {
  constexpr std::size_t kBytes = 4 << 20;
  const Raw raw;
  const auto theirs = [&] {
    raw.queue.enqueueFillBuffer(raw.buffer(kBytes), 0, 0, sizeof(int));
    raw.queue.finish();
  };
  compare(state, 10, {[] { const DeviceArray<char> array(kBytes); }, [] {}}, {theirs, [] {}});
}

void select_same_device(benchmark::State& state) {
  while (state.KeepRunning()) benchmark::DoNotOptimize(c_dbcsr_acc_set_active_device(0));
}

BENCHMARK_CAPTURE(launch, raw_with_buffers, false)->UseManualTime();
BENCHMARK_CAPTURE(launch, raw_with_addresses, true)->UseManualTime();
BENCHMARK_CAPTURE(pinned_copy, in, true)->RangeMultiplier(32)->Range(1 << 16, 1 << 26)->UseManualTime();
BENCHMARK_CAPTURE(pinned_copy, out, false)->RangeMultiplier(32)->Range(1 << 16, 1 << 26)->UseManualTime();
BENCHMARK(event_record)->UseManualTime();
BENCHMARK(allocate_and_free)->Iterations(20)->UseManualTime();
BENCHMARK(select_same_device);

}  // namespace
}  // namespace xs::bench
