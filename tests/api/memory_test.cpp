#include "runtime/memory/memory.hpp"

#include <numeric>

#include "support/device.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

using libxstream::DeviceArray;
using testing::Each;
using testing::HasSubstr;
using Octets = std::vector<unsigned char>;
constexpr int kArgument = LIBXSTREAM_ERROR_ARGUMENT;

Octets counting(std::size_t size) {
  Octets bytes(size);
  std::iota(bytes.begin(), bytes.end(), 1);
  return bytes;
}

class Memory : public testing::Test {
 protected:
  libxstream::Stream stream_;
  Octets host_ = counting(100);
  DeviceArray<unsigned char> array_{host_, stream_};
};

TEST_F(Memory, PointersAreFlatAddresses) {
  const Octets patch(7, 200);
  void* inside = nullptr;
  ASSERT_EQ(libxstream_memdev_set_ptr(&inside, array_.data(), 13), 0);
  EXPECT_EQ(inside, array_.data() + 13);
  ASSERT_EQ(libxstream_memcpy_h2d(patch.data(), inside, 7, stream_.get()), 0);
  ASSERT_EQ(libxstream_memcpy_d2d(array_.data() + 11, array_.data() + 91, 9, stream_.get()), 0);
  ASSERT_EQ(libxstream_memset_zero(array_.data() + 30, 3, 5, stream_.get()), 0);

  std::fill_n(host_.begin() + 13, 7, 200);
  std::copy_n(host_.begin() + 11, 9, host_.begin() + 91);
  std::fill_n(host_.begin() + 33, 5, 0);
  EXPECT_EQ(contents(array_, stream_), host_);
}

TEST_F(Memory, OneBytePastTheEndIsRefusedAndChangesNothing) {
  Octets other(101, 9);
  const Pinned<unsigned char> pinned(50, 9);
  void* inside = nullptr;
  EXPECT_REFUSED(libxstream_memcpy_h2d(other.data(), array_.data(), 101, stream_.get()), kArgument, "past the end");
  EXPECT_REFUSED(libxstream_memcpy_d2h(array_.data() + 1, other.data(), 100, stream_.get()), kArgument, "past the end");
  EXPECT_REFUSED(libxstream_memcpy_d2d(array_.data(), array_.data() + 91, 10, stream_.get()), kArgument,
                 "past the end");
  EXPECT_REFUSED(libxstream_memcpy_h2d(pinned.data() + 1, array_.data(), 50, stream_.get()), kArgument, "past the end");
  EXPECT_REFUSED(libxstream_memset_zero(array_.data(), 100, 1, stream_.get()), kArgument, "past the end");
  EXPECT_REFUSED(libxstream_memset_zero(array_.data(), SIZE_MAX, 2, stream_.get()), kArgument, "past the end");
  EXPECT_REFUSED(libxstream_memdev_set_ptr(&inside, array_.data(), 101), kArgument, "past the end");
  EXPECT_EQ(contents(array_, stream_), host_);
  EXPECT_THAT(other, Each(9));
  EXPECT_EQ(inside, nullptr);
}

TEST_F(Memory, UnknownAndMisplacedPointersAreNamed) {
  EXPECT_REFUSED(libxstream_memcpy_h2d(host_.data(), host_.data(), 1, nullptr), kArgument, "not device memory");
  EXPECT_REFUSED(libxstream_memcpy_h2d(array_.data(), array_.data(), 1, nullptr), kArgument, "host memory is needed");
  EXPECT_REFUSED(libxstream_memcpy_d2h(array_.data(), nullptr, 1, nullptr), kArgument, "is null");
  EXPECT_REFUSED(libxstream_memcpy_d2d(array_.data(), array_.data() + 4, 5, nullptr), kArgument, "overlap");
  EXPECT_REFUSED(libxstream_memhst_deallocate(host_.data(), nullptr), kArgument, "not pinned");
  libxstream_memdev_deallocate(array_.data() + 8);
  EXPECT_THAT(libxstream_last_error(), HasSubstr("8 bytes inside an allocation"));
  EXPECT_EQ(contents(array_, stream_), host_);
}

TEST_F(Memory, FreedPointerStaysInvalidWhenItsBufferIsReused) {
  void* freed = libxstream_memdev_allocate(100);
  cl_mem buffer = memory().view(freed, 0, "").buffer;
  libxstream::check(libxstream_finalize());
  libxstream_memdev_deallocate(freed);
  const DeviceArray<unsigned char> successor(100);

  EXPECT_EQ(memory().view(successor.data(), 0, "").buffer, buffer);
  EXPECT_REFUSED(libxstream_memcpy_h2d(host_.data(), freed, 1, nullptr), kArgument, "was freed");
  libxstream_clear_error();
  libxstream_memdev_deallocate(freed);
  EXPECT_THAT(libxstream_last_error(), HasSubstr("was freed"));
}

TEST_F(Memory, FreedMemoryOutlivesQueuedWork) {
  libxstream::check(libxstream_finalize());
  auto source = std::make_unique<Pinned<unsigned char>>(100, 7);
  auto relay = std::make_unique<DeviceArray<unsigned char>>(100);
  cl_mem buffer = memory().view(relay->data(), 0, "").buffer;
  Gate gate(stream_.get());
  relay->upload(source->span(), stream_);
  ASSERT_EQ(libxstream_memcpy_d2d(relay->data(), array_.data(), 100, stream_.get()), 0);

  source.reset();
  relay.reset();
  const Pinned<unsigned char> next_source(100, 8);
  const DeviceArray<unsigned char> next_relay(100);
  gate.open();

  EXPECT_NE(memory().view(next_relay.data(), 0, "").buffer, buffer);
  EXPECT_THAT(contents(array_, stream_), Each(7));
}

TEST_F(Memory, PageableMemoryIsFreeWhenTheUploadReturns) {
  Octets large(std::size_t{32} << 20U, 5);
  const DeviceArray<unsigned char> target(large, stream_);
  std::fill(large.rbegin(), large.rend(), 6);
  EXPECT_TRUE(contents(target, stream_) == Octets(large.size(), 5));
}

TEST_F(Memory, InfoFollowsAllocations) {
  std::size_t before = 0, after = 0, total = 0;
  ASSERT_EQ(libxstream_memdev_info(&before, &total), 0);
  const DeviceArray<char> block(1 << 20);
  ASSERT_EQ(libxstream_memdev_info(&after, nullptr), 0);
  EXPECT_LE(before, total);
  EXPECT_EQ(before - after, 1U << 20U);
}

TEST_F(Memory, ImpossibleSizeIsRefused) {
  void* pinned = nullptr;
  EXPECT_REFUSED(libxstream_memdev_allocate(SIZE_MAX), nullptr, "out of device memory");
  EXPECT_REFUSED(libxstream_memhst_allocate(&pinned, SIZE_MAX, nullptr), LIBXSTREAM_ERROR_OUT_OF_MEMORY,
                 "out of pinned");
  EXPECT_THROW(DeviceArray<double>(SIZE_MAX / 4), libxstream::Error);
}

TEST_F(Memory, RunningOutIsRefusedAndFreeingMendsIt) {
  if (device().info().kind != DeviceKind::cpu && !is_full_run()) GTEST_SKIP() << "it takes the GPU from all others";
  if (!is_child()) return static_cast<void>(rerun({"POCL_MEMORY_LIMIT=1"}));
  const std::size_t chunk = device().info().largest_allocation / 2;
  std::vector<void*> held;
  for (void* pointer = nullptr; held.size() < 100 && (pointer = libxstream_memdev_allocate(chunk)) != nullptr;)
    held.push_back(pointer);
  EXPECT_THAT(libxstream_last_error(), HasSubstr("out of device memory"));
  EXPECT_LE(held.size() * chunk, device().info().memory);
  EXPECT_EQ(contents(array_, stream_), host_);
  libxstream_memdev_deallocate(held.back());
  EXPECT_NE(libxstream_memdev_allocate(chunk / 4 * 3), nullptr);
}

}  // namespace
}  // namespace xs::test
