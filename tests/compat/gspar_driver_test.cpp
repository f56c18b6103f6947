#include <numeric>

#include "support/gspar.hpp"

namespace xs::test {
namespace {

namespace driver = GSPar::Driver::CUDA;
using GSPar::Driver::Dimensions;
using KernelPointer = std::unique_ptr<driver::Kernel>;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

// clang-format off
const char* const kSource = GSPAR_STRINGIZE_SOURCE(
  GSPAR_DEVICE_MACRO_BEGIN TWICE(a) (2 * (a)) GSPAR_DEVICE_MACRO_END
  GSPAR_DEVICE_CONSTANT int kTen = 10;
  GSPAR_DEVICE_FUNCTION int atomicAdd(int a, int b) { return a + b; }
  GSPAR_DEVICE_KERNEL void add(GSPAR_DEVICE_GLOBAL_MEMORY int* data, int blockDim) {
    data[gspar_get_global_id(0)] = atomicAdd(TWICE(data[gspar_get_global_id(0)]), blockDim * kTen);
  }
  GSPAR_DEVICE_KERNEL void shape(GSPAR_DEVICE_GLOBAL_MEMORY int* out) {
    gspar_atomic_add_int(out, 1);
    for (int d = 0; d < 3; ++d) {
      if (gspar_get_block_id(d) + 1 < gspar_get_grid_size(d) || gspar_get_thread_id(d) > 0) return;
    }
    for (int d = 0; d < 3; ++d) { out[1 + d] = gspar_get_grid_size(d); out[4 + d] = gspar_get_block_size(d); }
  }
  GSPAR_DEVICE_KERNEL void total(GSPAR_DEVICE_GLOBAL_MEMORY const double* in, GSPAR_DEVICE_GLOBAL_MEMORY double* sum,
                                 GSPAR_DEVICE_SHARED_MEMORY double* block) {
    block[gspar_get_thread_id(0)] = in[gspar_get_global_id(0)];
    gspar_synchronize_local_threads();
    if (gspar_get_thread_id(0) == 0) for (int i = 0; i < gspar_get_block_size(0); ++i) gspar_atomic_add_double(sum, block[i]);
  }
);
// clang-format on

std::vector<int> limits_of(const Dimensions& all) {
  std::vector<int> limits;
  for (int d = 0; d < 3; ++d) limits.insert(limits.end(), {static_cast<int>(all[d].max), static_cast<int>(all[d].min)});
  return limits;
}

TEST(GsparDriver, DimensionsConvertFromAllTheirSpellings) {
  int n = 7;
  unsigned long maxima[3] = {4, 5, 0}, pairs[3][2] = {{9, 2}, {8, 1}, {7, 3}};
  EXPECT_THAT(limits_of({n, 0}), ElementsAre(7, 0, 0, 0, 0, 0));
  EXPECT_THAT(limits_of(n), ElementsAre(7, 0, 0, 0, 0, 0));
  EXPECT_THAT(limits_of({n, 2U, 3.0F}), ElementsAre(7, 0, 2, 0, 3, 0));
  EXPECT_THAT(limits_of({{n, 2}}), ElementsAre(7, 2, 0, 0, 0, 0));
  EXPECT_THAT(limits_of({{n, 2}, {5, 1}}), ElementsAre(7, 2, 5, 1, 0, 0));
  EXPECT_THAT(limits_of(Dimensions({n, 2})), ElementsAre(7, 0, 2, 0, 0, 0));
  EXPECT_THAT(limits_of(maxima), ElementsAre(4, 0, 5, 0, 0, 0));
  EXPECT_THAT(limits_of(pairs), ElementsAre(9, 2, 8, 1, 7, 3));
  Dimensions two(GSPar::Driver::SingleDimension(9, 2), 4);
  EXPECT_EQ(two.x.delta(), 7);
  EXPECT_EQ(two.getCount(), 2);
  EXPECT_TRUE(two.is(1) && !two.is(2));
  two[2] = 5;
  EXPECT_EQ(two.z.max, 5);
  EXPECT_THROW(two[3], GSPar::GSParException);
  EXPECT_THROW(limits_of({-n, 0}), GSPar::GSParException);
}

TEST(GsparDriver, ExceptionsGiveTheirTextBothWays) {
  GSPar::GSParException error("message", "details");
  EXPECT_EQ(error.what() + " " + error.getDetails(), "message details");
  EXPECT_STREQ(static_cast<std::exception&>(error).what(), "message");
}

TEST(GsparDriver, DescribesTheRuntimesDevices) {
  Instance* instance = driver::Instance::getInstance();
  instance->init();
  ASSERT_EQ(instance->getGpuCount(), runtime().device_count());
  EXPECT_EQ(instance->getGpuList().front(), gpu());
  EXPECT_EQ(instance->getGpu(instance->getGpuCount()), nullptr);
  const cl::Device& raw = device().info().handle;
  EXPECT_THAT(raw.getInfo<CL_DEVICE_NAME>(), HasSubstr(gpu()->getName()));
  EXPECT_EQ(gpu()->getComputeUnitsCount(), raw.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
  EXPECT_EQ(gpu()->getMaxThreadsPerBlock(), std::min<std::size_t>(raw.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(), 1024));
  EXPECT_EQ(gpu()->getGlobalMemorySizeBytes(), raw.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>());
  EXPECT_EQ(gpu()->getLocalMemorySizeBytes(), raw.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>());
  EXPECT_EQ(gpu()->getSharedMemoryPerComputeUnitSizeBytes(), raw.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>());
  EXPECT_EQ(gpu()->getClockRateMHz(), raw.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>());
  EXPECT_EQ(gpu()->isIntegratedMainMemory(), raw.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != 0);
  EXPECT_THAT(
      gpu()->getWarpSize(),
      testing::AnyOfArray(device().info().nvidia_sm > 0 ? std::vector{32U} : std::vector{1U, 8U, 16U, 32U, 64U}));
  EXPECT_EQ(gpu()->getContext(), device().context()());
}

TEST(GsparDriver, MemoryStartsAsZerosAndCopiesOnlyWhenTold) {
  std::vector<int> first = random_values(999, 1, 1 << 30), second(999, -1);
  MemoryPointer(gpu()->malloc(first))->copyIn();  // leaves a used buffer in the pool
  const MemoryPointer memory(gpu()->malloc(999 * sizeof(int), first.data()));
  EXPECT_EQ(memory->getHostPointer(), first.data());
  memory->bindTo(second.data());
  memory->copyOut();
  EXPECT_THAT(second, Each(0));

  memory->bindTo(std::as_const(first).data());
  memory->copyIn();
  EXPECT_GSPAR_ERROR(memory->copyOut(), "const");
  memory->bindTo(second.data(), 2 * sizeof(int));
  memory->copyOut();
  EXPECT_EQ(memory->getSize(), 2 * sizeof(int));
  EXPECT_THAT(std::span(second).first(3), ElementsAre(first[0], first[1], 0));
  EXPECT_GSPAR_ERROR(memory->bindTo(second.data(), 4000), "do not fit");

  int last = 0;
  cl::CommandQueue(device().context())
      .enqueueReadBuffer(cl::Buffer(memory->getBaseMemoryObject(), true), CL_TRUE, 998 * 4, 4, &last);
  EXPECT_EQ(last, first.back());
}

TEST(GsparDriver, MemoryKnowsItsUse) {
  const std::array<short, 3> fixed{};
  std::array<short, 3> open{};
  const MemoryPointer input(gpu()->malloc(fixed)), output(gpu()->malloc(open, false, true)),
      bare(gpu()->malloc(8, nullptr));
  EXPECT_TRUE(input->isReadOnly() && !input->isWriteOnly());
  EXPECT_TRUE(output->isWriteOnly() && !output->isReadOnly());
  EXPECT_EQ(input->getSize(), 6);
  EXPECT_GSPAR_ERROR(gpu()->malloc(open, true, true), "both read-only and write-only");
  EXPECT_GSPAR_ERROR(bare->copyIn(), "the host memory is null");
  EXPECT_GSPAR_ERROR(gpu()->malloc(~std::size_t{0}), "out of device memory");
}

TEST(GsparDriver, ChunksLieEndToEndAndAreCopiedTogetherOrAlone) {
  std::array<int, 2> a{1, 2}, b{3, 4}, c{5, 6};
  void* hosts[] = {a.data(), b.data(), c.data()};
  const std::unique_ptr<driver::ChunkedMemoryObject> memory(gpu()->mallocChunked(3, sizeof a, hosts));
  EXPECT_EQ(memory->getChunkSize(), sizeof a);
  EXPECT_EQ(memory->getChunkCount(), 3);
  const auto all = [&] { return std::vector{a[0], a[1], b[0], b[1], c[0], c[1]}; };
  const int one = 1;
  driver::Kernel kernel(gpu(), kSource, "add");
  kernel.setParameter(memory.get());
  kernel.setParameter(sizeof one, &one);

  memory->copyIn();
  kernel.runAsync({6, 0});
  memory->copyOut(1);
  EXPECT_THAT(all(), ElementsAre(1, 2, 16, 18, 5, 6));
  memory->copyIn(2);
  memory->copyInAsync(0);
  memory->copyOutAsync(0);
  memory->copyOutAsync();
  memory->waitAsync();
  EXPECT_THAT(all(), ElementsAre(1, 2, 16, 18, 5, 6));
  memory->copyInAsync();
  kernel.runAsync({6, 0});
  memory->copyOutAsync(2, gpu()->getDefaultExecutionFlow());
  gpu()->getDefaultExecutionFlow()->synchronize();
  EXPECT_THAT(all(), ElementsAre(1, 2, 16, 18, 20, 22));
  memory->copyOut();
  EXPECT_THAT(all(), ElementsAre(12, 14, 42, 46, 20, 22));
  EXPECT_GSPAR_ERROR(memory->copyIn(3), "no chunk 3");
  const void* fixed[] = {a.data()};
  EXPECT_TRUE(std::unique_ptr<driver::ChunkedMemoryObject>(gpu()->mallocChunked(1, sizeof a, fixed))->isReadOnly());
}

TEST(GsparDriver, FlowsRunBesideEachOther) {
  std::array<int, 6> held{1, 1, 1, 1, 1, 1}, free = held;
  const MemoryPointer held_memory(gpu()->malloc(held)), free_memory(gpu()->malloc(free));
  const KernelPointer kernel(gpu()->prepareKernel(kSource, "add"));
  const auto start = [&](driver::MemoryObject* memory, int tens, driver::ExecutionFlow* flow) {
    kernel->clearParameters();
    kernel->setParameter(memory);
    kernel->setParameter(sizeof tens, &tens);
    kernel->runAsync({6, 0}, flow);
  };
  driver::ExecutionFlow flow(gpu());
  flow.start();
  driver::StreamElement element(gpu());
  held_memory->copyIn();
  free_memory->pinHostMemory();
  free_memory->copyInAsync(&element);
  element.synchronize();

  Gate gate(nullptr);
  start(held_memory.get(), 1, nullptr);
  start(free_memory.get(), 2, &flow);
  free_memory->copyOutAsync(&flow);
  free_memory->waitAsync();
  EXPECT_THAT(free, Each(22));
  EXPECT_TRUE(kernel->isRunningAsync());
  EXPECT_FALSE(free_memory->isRunningAsync());
  gate.open();
  held_memory->copyOutAsync();
  driver::AsyncExecutionSupport::waitAllAsync({kernel.get(), held_memory.get()});
  EXPECT_FALSE(kernel->isRunningAsync());
  EXPECT_THAT(held, Each(12));
}

TEST(GsparDriver, RoundsUpToWholeBlocksUnlessOneIsEnough) {
  const std::vector<driver::Kernel*> kernels = gpu()->prepareKernels(kSource, {"add", "shape"});
  const KernelPointer add(kernels.at(0)), kernel(kernels.at(1));
  const auto launched = [&](const Dimensions& threads) {
    std::vector<int> out(7);
    const MemoryPointer memory(gpu()->malloc(out));
    kernel->clearParameters();
    kernel->setParameter(memory.get());
    kernel->runAsync(threads);
    memory->copyOut();
    EXPECT_THAT(limits_of(kernel->getNumBlocksAndThreadsFor(threads)),
                ElementsAre(out[4], out[1], out[5], out[2], out[6], out[3]));
    return out;
  };
  EXPECT_THAT(launched({1000, 0}), ElementsAre(1000, 1, 1, 1, 1000, 1, 1));
  EXPECT_THAT(launched({5000, 0}).front(), 5120);
  kernel->setNumThreadsPerBlock(4, 3, 2);
  EXPECT_THAT(launched({9, 7, 5}), ElementsAre(12 * 9 * 6, 3, 3, 3, 4, 3, 2));
  kernel->setNumThreadsPerBlockForX(8)
      .setNumThreadsPerBlockForY(2)
      .setNumThreadsPerBlockForZ(1)
      .setNumThreadsPerBlockFor(1, 3);
  EXPECT_THAT(limits_of(kernel->getNumBlocksAndThreadsFor({5, {17, 10}, 2})), ElementsAre(5, 1, 3, 3, 1, 2));
  EXPECT_GSPAR_ERROR(kernel->setNumThreadsPerBlockFor(3, 1), "no dimension 3");
}

TEST(GsparDriver, SplitsASmallRangeIfOneBlockHasTooFewRegisters) {
  if (device().info().nvidia_sm == 0) GTEST_SKIP() << "only NVIDIA runs larger blocks than it promises";
  driver::Kernel kernel(gpu(), R"(__global__ void hungry(volatile int* data) {
        int held[128], sum = 1;
        _Pragma("unroll") for (int i = 0; i < 128; ++i) held[i] = data[1024 + i];
        _Pragma("unroll") for (int i = 0; i < 128; ++i) sum = sum * data[1024] + held[127 - i];
        data[gspar_get_global_id(0)] = sum + blockDim.x;
      })",
                        "hungry");
  std::vector<int> data(1024 + 128);
  const MemoryPointer memory(gpu()->malloc(data));
  kernel.setParameter(memory.get());
  kernel.runAsync({1000, 0});
  memory->copyOut();
  const auto block = static_cast<int>(kernel.getNumBlocksAndThreadsFor({1000, 0}).x.max);
  EXPECT_LT(block, 1000);
  EXPECT_THAT(std::span(data).first(1000), Each(block));
}

TEST(GsparDriver, SharedMemoryIsTheLastParameterAndKernelsOutliveTheirObjects) {
  const std::vector<double> values = random_values<double>(1000, 0, 1);
  double sum = -1;
  const MemoryPointer in(gpu()->malloc(values)), out(gpu()->malloc(sizeof sum, &sum));
  KernelPointer kernel(gpu()->prepareKernel(kSource, "total"));
  in->copyIn();
  kernel->setNumThreadsPerBlockForX(64);
  kernel->setParameter(in.get());
  kernel->setParameter(out.get());
  EXPECT_GSPAR_ERROR(kernel->runAsync({1000, 0}), "'double* block' of kernel 'total' is missing");
  kernel->setSharedMemoryAllocation(64 * sizeof(double));
  kernel->runAsync({1000, 0});  // the last block reads the padding
  kernel.reset();
  out->copyOut();
  EXPECT_NEAR(sum, std::accumulate(values.begin(), values.end(), 0.0), 1000 * 500 * 0x1p-53);
}

TEST(GsparDriver, UnderstandsCudasSpellings) {
  driver::Kernel kernel(gpu(), R"(
      #define REAL float
      #define GLOBAL GSPAR_DEVICE_GLOBAL_MEMORY
      __constant__ int kOne = 1;
      __device__ __forceinline__ float root(float a) { return sqrtf(a * a); }
      extern "C" __global__ void __launch_bounds__(64) count(const float* __restrict__ in, unsigned long long n,
                                                             unsigned long long counts[], REAL* sums, GLOBAL int* tickets) {
        __shared__ int seen;
        extern __shared__ float block[];
        const unsigned long long at = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
        if (threadIdx.x == 0) seen = 0;
        block[threadIdx.x] = at < n ? root(in[at]) : 0;
        __syncthreads();
        if (at < n) atomicAdd(&seen, kOne);
        tickets[(int)atomicAdd(&sums[1], 1)] = 1;
        atomicAdd(sums, block[blockDim.x - 1 - threadIdx.x]);
        __syncthreads();
        if (threadIdx.x == 0) atomicAdd(counts, seen);
        atomicMax(tickets + 256, (int)at);
      })",
                        "count");
  const std::vector<float> values = random_values<float>(250, 0, 1);
  const unsigned long long n = values.size();
  std::array<unsigned long long, 1> counts{};
  std::array<float, 2> sums{};
  std::vector<int> tickets(257);
  const MemoryPointer in(gpu()->malloc(values));
  const std::array outputs{MemoryPointer(gpu()->malloc(counts)), MemoryPointer(gpu()->malloc(sums)),
                           MemoryPointer(gpu()->malloc(tickets))};
  in->copyIn();
  kernel.setParameter(in.get());
  kernel.setParameter(sizeof n, &n);
  for (const MemoryPointer& output : outputs) kernel.setParameter(output.get());
  kernel.setSharedMemoryAllocation(64 * sizeof(float));
  kernel.setNumThreadsPerBlock(64, 1, 1).runAsync({128, 2});
  for (const MemoryPointer& output : outputs) output->copyOut();

  EXPECT_EQ(counts[0], n);
  EXPECT_NEAR(sums[0], std::accumulate(values.begin(), values.end(), 0.0), 250 * 125 * 0x1p-24);
  EXPECT_THAT(std::span(tickets).first(256), Each(1));
  EXPECT_EQ(tickets[256], 255);
}

TEST(GsparDriver, NamesWhatIsWrong) {
  const std::string broken = "GSPAR_DEVICE_KERNEL void f() { nowhere = 1; }";
  try {
    gpu()->prepareKernel(broken, "f");
    ADD_FAILURE();
  } catch (driver::Exception& error) {
    EXPECT_EQ(error.getCode(), LIBXSTREAM_ERROR_BUILD);
    EXPECT_EQ(error.getDetails(), "prepareKernel");
    EXPECT_THAT(error.what(), testing::AllOf(HasSubstr("undeclared identifier 'nowhere'"), HasSubstr(broken)));
  }
  EXPECT_GSPAR_ERROR(gpu()->prepareKernels(kSource, {"add", "sub"}), "no kernel 'sub'");
  EXPECT_GSPAR_ERROR(driver::Kernel(nullptr, kSource, "add"), "the device is null");
  driver::Kernel kernel(gpu(), kSource, "shape");
  EXPECT_GSPAR_ERROR(kernel.setParameter(nullptr), "null");
  kernel.setParameter(MemoryPointer(gpu()->malloc(64)).get());
  EXPECT_GSPAR_ERROR(kernel.runAsync({1, 0}), "parameter 0 was deleted");
  EXPECT_GSPAR_ERROR(kernel.runAsync({0, 0}), "dimensions are missing");
  EXPECT_GSPAR_ERROR(kernel.runAsync({0, 5}), "dimension 0 is missing");
  EXPECT_GSPAR_ERROR(kernel.runAsync({~0UL, 0}), "negative");
  EXPECT_GSPAR_ERROR(kernel.runAsync({{2, 5}}), "max comes first");
}

TEST(GsparDriver, WarnsOnceOfACpuThatNobodyAskedFor) {
  if (is_child()) {
    for (int round = 0; round < 2; ++round) EXPECT_NE(MemoryPointer(gpu()->malloc(8)), nullptr);
    return;
  }
  if (!runtime().selection().is_unasked_cpu) GTEST_SKIP() << "there is a GPU";
  const std::string log = rerun({}).err;
  EXPECT_THAT(log, HasSubstr("GSParLib's kernels run on the CPU"));
  EXPECT_EQ(std::count(log.begin(), log.end(), '\n'), 1);
  EXPECT_EQ(rerun({"LIBXSTREAM_DEVTYPE=cpu"}).err, "");
}

}  // namespace
}  // namespace xs::test
