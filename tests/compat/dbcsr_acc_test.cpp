// DBCSR's demands on devices, streams, events and memory.
#include <thread>

#include "libxstream_dbcsr.h"
#include "support/device.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

using testing::HasSubstr;

void in_threads(int count, const std::function<void(int)>& body) {
  std::vector<std::jthread> threads(count);
  for (int id = 0; id < count; ++id) threads[id] = std::jthread(body, id);
}

TEST(DbcsrAcc, StartsInDbcsrsOrderAndAgainAfterFinalize) {
  if (!is_child()) return static_cast<void>(rerun({}));
  for (int start = 0; start < 2; ++start) {
    in_threads(8, [](int /*id*/) { EXPECT_EQ(c_dbcsr_acc_set_active_device(0), 0); });
    int count = 0;
    EXPECT_EQ(c_dbcsr_acc_get_ndevices(&count), 0);
    EXPECT_GT(count, 0);
    EXPECT_EQ(c_dbcsr_acc_init(), 0);
    EXPECT_EQ(libsmm_acc_init(), 0);
    EXPECT_EQ(libsmm_acc_is_thread_safe(), 1);
    void* memory = nullptr;
    EXPECT_EQ(c_dbcsr_acc_dev_mem_allocate(&memory, 8), 0);
    EXPECT_EQ(c_dbcsr_acc_dev_mem_deallocate(memory), 0);
    EXPECT_EQ(libsmm_acc_finalize(), 0);
    EXPECT_EQ(c_dbcsr_acc_finalize(), 0);
  }
}

TEST(DbcsrAcc, RunsWithoutADevice) {
  if (!can_hide_drivers()) GTEST_SKIP() << "this loader cannot be kept from its drivers";
  if (!is_child()) {
    EXPECT_THAT(rerun({kNoDriver}).err, HasSubstr("no OpenCL device"));
    return;
  }
  int count = -1;
  std::size_t free = 1, total = 1;
  EXPECT_EQ(c_dbcsr_acc_get_ndevices(&count), 0);
  EXPECT_EQ(count, 0);
  EXPECT_EQ(c_dbcsr_acc_init(), 0);
  EXPECT_EQ(libsmm_acc_is_thread_safe(), 1);
  EXPECT_EQ(c_dbcsr_acc_set_active_device(-1), 0);
  EXPECT_EQ(c_dbcsr_acc_dev_mem_info(&free, &total), 0);
  EXPECT_EQ(free + total, 0);
  EXPECT_EQ(c_dbcsr_acc_finalize(), 0);
}

TEST(DbcsrAcc, ThreadSafetyCanBeDeniedForABuildWithoutOpenMp) {
  if (!is_child()) return static_cast<void>(rerun({"LIBXSTREAM_DBCSR_OPENMP=0"}));
  EXPECT_EQ(libsmm_acc_is_thread_safe(), 0);
}

TEST(DbcsrAcc, GpuToGpuModeIsRefusedAtStartUp) {
  if (is_child()) {
    EXPECT_LT(c_dbcsr_acc_init(), 0);
  } else {
    EXPECT_THAT(rerun({"DBCSR_USE_ACC_G2G=1"}).err, HasSubstr("DBCSR_USE_ACC_G2G would hand device pointers to MPI"));
  }
}

TEST(DbcsrAcc, WarnsOnceOfACpuThatNobodyAskedFor) {
  if (is_child()) {
    EXPECT_EQ(c_dbcsr_acc_init() + c_dbcsr_acc_init(), 0);
    return;
  }
  if (!runtime().selection().is_unasked_cpu) GTEST_SKIP() << "the device is a GPU, or was asked for";
  const std::string warnings = rerun({}).err;
  EXPECT_THAT(warnings, HasSubstr("run on the CPU"));
  EXPECT_EQ(std::count(warnings.begin(), warnings.end(), '\n'), 1);
  EXPECT_EQ(rerun({"LIBXSTREAM_DEVTYPE=cpu"}).err, "");
}

TEST(DbcsrAcc, MinusOneIsNoDeviceAndOtherBadIndicesFail) {
  std::size_t free = 1, total = 0;
  EXPECT_EQ(c_dbcsr_acc_set_active_device(-1), 0);
  EXPECT_REFUSED(c_dbcsr_acc_set_active_device(99), LIBXSTREAM_ERROR_ARGUMENT, "no device 99");
  EXPECT_EQ(c_dbcsr_acc_dev_mem_info(&free, &total), 0);
  EXPECT_LE(free, total);
  EXPECT_GT(total, 0);
}

TEST(DbcsrAcc, NullAndEmptyAreNoOps) {
  void* memory = nullptr;
  ASSERT_EQ(c_dbcsr_acc_dev_mem_allocate(&memory, 1), 0);
  EXPECT_NE(memory, nullptr);
  EXPECT_EQ(c_dbcsr_acc_memcpy_d2d(nullptr, memory, 0, nullptr), 0);
  EXPECT_EQ(c_dbcsr_acc_dev_mem_deallocate(memory), 0);
  EXPECT_EQ(c_dbcsr_acc_dev_mem_deallocate(nullptr), 0);
  EXPECT_EQ(c_dbcsr_acc_host_mem_deallocate(nullptr, nullptr), 0);
  EXPECT_EQ(c_dbcsr_acc_stream_destroy(nullptr), 0);
  EXPECT_EQ(c_dbcsr_acc_event_destroy(nullptr), 0);
  EXPECT_LT(c_dbcsr_acc_event_synchronize(nullptr), 0);
}

TEST(DbcsrAcc, StreamsTakeAnyNameAndPriority) {
  int least = -9, greatest = 9;
  ASSERT_EQ(c_dbcsr_acc_stream_priority_range(&least, &greatest), 0);
  EXPECT_LE(greatest, least);
  for (const auto& [name, priority] : {std::pair<const char*, int>{nullptr, least}, {"", greatest}, {"calc", -1}}) {
    void* stream = nullptr;
    EXPECT_EQ(c_dbcsr_acc_stream_create(&stream, name, priority), 0);
    EXPECT_NE(stream, nullptr);
    EXPECT_EQ(c_dbcsr_acc_stream_destroy(stream), 0);
  }
}

TEST(DbcsrAcc, BadInteriorPointerBecomesNull) {
  const libxstream::DeviceArray<char> array(16);
  void* inside = nullptr;
  EXPECT_EQ(c_dbcsr_acc_dev_mem_set_ptr(&inside, array.data(), 16), 0);
  EXPECT_EQ(inside, array.data() + 16);
  EXPECT_LT(c_dbcsr_acc_dev_mem_set_ptr(&inside, array.data(), 17), 0);
  EXPECT_EQ(inside, nullptr);
}

TEST(DbcsrAcc, ClearErrorsDoesNotHideLostWork) {
  const libxstream::Stream stream;
  api::stream_of(stream.get())->health()->lose_work("a planted fault");
  c_dbcsr_acc_clear_errors();
  EXPECT_REFUSED(c_dbcsr_acc_stream_sync(stream.get()), LIBXSTREAM_ERROR_LOST_WORK, "planted");
}

TEST(DbcsrAcc, AllThreadsShareOneStream) {
  constexpr int kThreads = 7;
  constexpr std::size_t kSlice = 100003, kBytes = kThreads * kSlice;
  const libxstream::Stream stream;
  const libxstream::DeviceArray<char> array(std::vector<char>(kBytes, 1), stream);
  void* host = nullptr;
  ASSERT_EQ(c_dbcsr_acc_host_mem_allocate(&host, kBytes, stream.get()), 0);
  std::memset(host, 2, kBytes);

  in_threads(kThreads, [&](int id) {
    void* event = nullptr;
    c_dbcsr_acc_bool_t occurred = 0;
    EXPECT_EQ(c_dbcsr_acc_event_create(&event), 0);
    EXPECT_EQ(c_dbcsr_acc_memset_zero(array.data(), id * kSlice, kSlice, stream.get()), 0);
    EXPECT_EQ(c_dbcsr_acc_memcpy_d2h(array.data(), host, kBytes, stream.get()), 0);
    EXPECT_EQ(c_dbcsr_acc_event_record(event, stream.get()), 0);
    EXPECT_EQ(c_dbcsr_acc_stream_wait_event(stream.get(), event), 0);
    EXPECT_EQ(c_dbcsr_acc_event_synchronize(event), 0);
    EXPECT_EQ(c_dbcsr_acc_event_query(event, &occurred), 0);
    EXPECT_EQ(occurred, 1);
    EXPECT_EQ(c_dbcsr_acc_event_destroy(event), 0);
  });

  EXPECT_EQ(std::count(static_cast<char*>(host), static_cast<char*>(host) + kBytes, 0), kBytes);
  EXPECT_EQ(c_dbcsr_acc_host_mem_deallocate(host, stream.get()), 0);
}

}  // namespace
}  // namespace xs::test
