// LIBXSTREAM 1.0's interface, included beside ours, and CP2K's offload runtime.
#include <numeric>
#include <thread>

#include "libxstream/libxstream.h"
#include "libxstream/libxstream_cp2k.h"
#include "libxstream/libxstream_dbcsr.h"
#include "support/stacks.hpp"

namespace xs::test {
namespace {

using testing::ElementsAre;

TEST(Upstream, CopiesZeroesAndOffsetsWorkOnOurHandles) {
  libxstream_init_config_t config;
  libxstream_init_config_default(&config);
  ASSERT_EQ(libxstream_init_config(&config), EXIT_SUCCESS);
  int count = 0;
  ASSERT_EQ(libxstream_device_count(&count), EXIT_SUCCESS);
  EXPECT_EQ(count, runtime().device_count());
  ASSERT_EQ(libxstream_device_set_active(0), EXIT_SUCCESS);

  libxstream_stream_t* stream = nullptr;
  libxstream_event_t* event = nullptr;
  void *array = nullptr, *second_half = nullptr, *pinned = nullptr;
  std::size_t free_before = 0, free_after = 0;
  ASSERT_EQ(libxstream_stream_create(&stream, "flags", LIBXSTREAM_STREAM_HIGH | LIBXSTREAM_STREAM_PROFILING), 0);
  ASSERT_EQ(libxstream_stream_set_profiling(stream), 0);
  ASSERT_EQ(libxstream_event_create(&event), 0);
  ASSERT_EQ(libxstream_mem_info(&free_before, nullptr), 0);
  ASSERT_EQ(libxstream_mem_allocate(&array, 6 * sizeof(int)), 0);
  ASSERT_EQ(libxstream_mem_info(&free_after, nullptr), 0);
  EXPECT_LT(free_after, free_before);
  ASSERT_EQ(libxstream_mem_offset(&second_half, array, 3 * sizeof(int)), 0);
  ASSERT_EQ(libxstream_mem_host_allocate(&pinned, 6 * sizeof(int)), 0);
  const std::span values(static_cast<int*>(pinned), 6);
  std::iota(values.begin(), values.end(), 1);

  EXPECT_EQ(libxstream_mem_copy_h2d(pinned, array, 3 * sizeof(int), stream), 0);
  EXPECT_EQ(libxstream_mem_copy_d2d(array, second_half, 3 * sizeof(int), stream), 0);
  EXPECT_EQ(libxstream_mem_zero(array, sizeof(int), sizeof(int), stream), 0);
  EXPECT_EQ(libxstream_mem_copy_d2h(array, pinned, 6 * sizeof(int), stream), 0);
  EXPECT_EQ(c_dbcsr_acc_event_record(event, stream), 0);
  EXPECT_EQ(libxstream_event_sync(event), 0);
  EXPECT_THAT(std::vector(values.begin(), values.end()), ElementsAre(1, 0, 3, 1, 2, 3));

  EXPECT_EQ(libxstream_device_sync(), 0);
  EXPECT_EQ(libxstream_mem_host_deallocate(pinned), 0);
  EXPECT_EQ(libxstream_mem_deallocate(array), 0);
  EXPECT_REFUSED(libxstream_mem_deallocate(array), LIBXSTREAM_ERROR_ARGUMENT, "freed");
  EXPECT_EQ(libxstream_event_destroy(event), 0);
  EXPECT_EQ(libxstream_stream_destroy(stream), 0);
  config.device = count;
  EXPECT_REFUSED(libxstream_init_config(&config), LIBXSTREAM_ERROR_ARGUMENT, "there is no device");
}

TEST(Offload, TheDestinationComesFirstAndMemoryOutlivesFinalize) {
  void *array = nullptr, *nothing = &array;
  offloadMalloc(&nothing, 0);
  EXPECT_EQ(nothing, nullptr);
  offloadMemcpyAsyncHtoD(nullptr, nullptr, 0, nullptr);
  offloadFree(nullptr);
  offloadFreeHost(nullptr);

  std::array<char, 7> text = {"abcdef"};
  offloadMalloc(&array, text.size());
  char* const on_device = static_cast<char*>(array);
  offloadMemcpyHtoD(array, text.data(), text.size());
  ASSERT_EQ(c_dbcsr_acc_finalize(), 0);
  offloadMemset(on_device + 1, 'x', 2);
  offloadStream_t stream = nullptr;
  offloadStreamCreate(&stream);
  offloadMemcpyAsyncDtoD(on_device + 4, on_device, 2, stream);
  text.fill('?');
  offloadMemcpyDtoH(text.data(), array, text.size());
  EXPECT_STREQ(text.data(), "axxdax");
  EXPECT_EQ(offloadGetLastError(), offloadSuccess);
  offloadStreamDestroy(stream);
  offloadFree(array);
}

TEST(Offload, AFailurePrintsItsCauseAndRemedyAndAborts) {
  void* array = nullptr;
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(offloadMalloc(&array, std::size_t{1} << 60U), testing::KilledBySignal(SIGABRT),
              "out of device memory.*more GPUs");
  EXPECT_EXIT(offloadStreamSynchronize(&array), testing::KilledBySignal(SIGABRT), "stream .* is unknown");
  const auto lose_work_and_destroy = [] {
    offloadStream_t stream = nullptr;
    offloadStreamCreate(&stream);
    api::stream_of(static_cast<libxstream_stream_t*>(stream))->health()->lose_work("a test");
    offloadStreamDestroy(stream);
  };
  EXPECT_EXIT(lose_work_and_destroy(), testing::KilledBySignal(SIGABRT), "was lost.*xsinfo --check");
}

// As DBM does it: the main thread makes the streams and uploads A and B, one event orders all streams behind that, and
// each worker sends its batches through one pinned buffer and then destroys its stream.
class Shard {
 public:
  explicit Shard(const Blocks& blocks) : c_(blocks.c.bytes().size()), result_(c_.size(), std::byte{0xFF}) {
    offloadStreamCreate(&stream);
    offloadMemcpyAsyncHtoD(c_.data(), blocks.c.bytes().data(), c_.size(), stream);
  }

  void multiply(const Blocks& blocks, const void* a, const void* b) {
    constexpr std::size_t kBatch = 50;
    const Pinned<Product> batch(kBatch, {});
    const libxstream::DeviceArray<Product> on_device(kBatch);
    const auto alpha = static_cast<double>(blocks.alpha.real());
    offloadEvent_t uploaded = nullptr;
    offloadEventCreate(&uploaded);
    for (std::size_t first = 0; first < blocks.products.size(); first += kBatch) {
      const std::size_t size = std::min(kBatch, blocks.products.size() - first);
      std::copy_n(&blocks.products[first], size, batch.data());
      offloadMemcpyAsyncHtoD(on_device.data(), batch.data(), size * sizeof(Product), stream);
      offloadEventRecord(uploaded, stream);
      OFFLOAD_CHECK(libxstream_smm_multiply_products(LIBXSTREAM_REAL8, LIBXSTREAM_B_TRANSPOSED, &alpha, batch.data(),
                                                     on_device.data(), static_cast<int>(size), a, b, c_.data(),
                                                     static_cast<libxstream_stream_t*>(stream)));
      offloadEventSynchronize(uploaded);
      EXPECT_TRUE(offloadEventQuery(uploaded));
    }
    offloadMemcpyAsyncDtoH(result_.data(), c_.data(), c_.size(), stream);
    offloadStreamSynchronize(stream);
    offloadStreamDestroy(stream);
    offloadEventDestroy(uploaded);
    EXPECT_TRUE(blocks.matches(result_.values()));
  }

  offloadStream_t stream = nullptr;

 private:
  libxstream::DeviceArray<std::byte> c_;
  Pinned<std::byte> result_;
};

TEST(Offload, ThreadsMultiplyTheirShardsAsInDbm) {
  Blocks blocks(ElementType::real8, INT_MAX, 6);
  for (const smm::Shape shape : {smm::Shape{4, 4, 4}, {1, 130, 5}, {23, 9, 100}}) blocks.add_products(shape, 60, 9);
  blocks.shuffle();
  for (const double alpha : {-1.0, 0.37}) {
    blocks.alpha = alpha;
    const Bytes a = blocks.a.bytes(), b = blocks.b.bytes();
    const Pinned<std::byte> packs(a.size() + b.size(), {});
    std::ranges::copy(b, std::ranges::copy(a, packs.data()).out);
    const libxstream::DeviceArray<std::byte> on_device(Bytes(packs.span().size(), std::byte{0xFF}),
                                                       libxstream::Stream());
    const libxstream::Stream main_stream;
    std::array<Shard, 3> shards = {Shard(blocks), Shard(blocks), Shard(blocks)};
    offloadEvent_t event = nullptr;
    offloadEventCreate(&event);
    for (const Shard& shard : shards) {
      offloadEventRecord(event, shard.stream);
      offloadStreamWaitEvent(main_stream.get(), event);
    }
    offloadMemcpyAsyncHtoD(on_device.data(), packs.data(), on_device.size(), main_stream.get());
    offloadEventRecord(event, main_stream.get());
    for (const Shard& shard : shards) offloadStreamWaitEvent(shard.stream, event);
    offloadEventDestroy(event);

    std::vector<std::jthread> workers;
    workers.reserve(shards.size());
    for (Shard& shard : shards)
      workers.emplace_back([&] { shard.multiply(blocks, on_device.data(), on_device.data() + a.size()); });
  }
}

}  // namespace
}  // namespace xs::test
