#include <thread>

#include "support/device.hpp"
#include "support/process.hpp"

namespace xs::test {
namespace {

using libxstream::DeviceArray;

const std::vector<std::string> kTwoDevices = {"POCL_DEVICES=pthread pthread", "LIBXSTREAM_DEVTYPE=cpu"};

int active() {
  int id = -1;
  libxstream::check(libxstream_get_active_device(&id));
  return id;
}

class TwoDevices : public testing::Test {
 protected:
  // True in the process that has the two devices.
  static bool enter() {
    if (!is_child()) rerun(kTwoDevices);
    return is_child() && runtime().device_count() == 2;
  }

  void SetUp() override {
    const auto& platforms = runtime().inventory().platforms;
    if (std::none_of(platforms.begin(), platforms.end(),
                     [](const auto& p) { return p.name.starts_with("Portable"); })) {
      GTEST_SKIP() << "PoCL supplies the two devices";
    }
    if (is_child()) ASSERT_EQ(runtime().device_count(), 2);
  }
};

TEST_F(TwoDevices, ActiveDeviceBelongsToTheProcessUnlessAThreadOverridesIt) {
  if (!enter()) return;
  std::jthread([] { EXPECT_EQ(libxstream_set_active_device(1), 0); }).join();
  std::jthread([] {
    EXPECT_EQ(libxstream_set_thread_device(0), 0);
    EXPECT_EQ(active(), 0);
    EXPECT_EQ(libxstream_set_thread_device(-1), 0);
    EXPECT_EQ(active(), 1);
  }).join();
  EXPECT_EQ(libxstream_init(), 0);
  EXPECT_EQ(active(), 1);
}

TEST_F(TwoDevices, ContextIsMadeOnlyOnUse) {
  if (!enter()) return;
  ASSERT_EQ(libxstream_set_active_device(1), 0);
  const DeviceArray<int> array(10);
  EXPECT_EQ(runtime().find_open(runtime().selection().visible[0]), nullptr);
  EXPECT_NE(runtime().find_open(runtime().selection().visible[1]), nullptr);
}

TEST_F(TwoDevices, StreamsAndPointersKnowTheirDevice) {
  if (!enter()) return;
  const std::vector values = {1, 2, 3};
  const libxstream::Stream stream0;
  const DeviceArray<int> array0(values, stream0);
  ASSERT_EQ(libxstream_set_active_device(1), 0);
  const libxstream::Stream stream1;
  const DeviceArray<int> array1(3);
  const libxstream::Event event;

  event.record(stream0);
  event.hold_back(stream1);
  ASSERT_EQ(libxstream_memcpy_d2d(array0.data(), array1.data(), 12, stream1.get()), 0);
  EXPECT_EQ(contents(array1, stream1), values);
  EXPECT_REFUSED(libxstream_memset_zero(array0.data(), 0, 4, stream1.get()), LIBXSTREAM_ERROR_ARGUMENT,
                 "another device");
  std::vector<int> read(3);
  EXPECT_EQ(libxstream_memcpy_d2h(array0.data(), read.data(), 12, nullptr), 0);
  EXPECT_EQ(read, values);
}

TEST(Devices, BadIndexChangesNothing) {
  for (const int id : {-1, -2, runtime().device_count()}) {
    EXPECT_REFUSED(libxstream_set_active_device(id), LIBXSTREAM_ERROR_ARGUMENT,
                   "there is no device " + std::to_string(id));
  }
  EXPECT_EQ(active(), 0);
}

TEST(Devices, WithoutOneEveryUseSaysSo) {
  if (!can_hide_drivers()) GTEST_SKIP() << "this loader cannot be kept from its drivers";
  if (!is_child()) return static_cast<void>(rerun({kNoDriver}));
  int count = -1;
  EXPECT_REFUSED(libxstream_get_ndevices(&count), LIBXSTREAM_SUCCESS, "xsinfo");
  EXPECT_EQ(count, 0);
  EXPECT_REFUSED(libxstream_init(), LIBXSTREAM_ERROR_NO_DEVICE, "no OpenCL device");
  EXPECT_REFUSED(libxstream_memdev_allocate(1), nullptr, "no OpenCL device");
  EXPECT_EQ(libxstream_finalize(), 0);
}

TEST_F(TwoDevices, InOneContextTheSecondCachesItsOwnBinary) {
  if (!enter()) return;
  const auto& devices = runtime().inventory().devices;
  const auto& visible = runtime().selection().visible;
  const cl::Context both(std::vector{devices[visible[0]].handle, devices[visible[1]].handle});
  const TemporaryFolder folder;
  int checks = 0;
  for (int start = 0; start < 2; ++start) {
    ProgramCache(devices[visible[1]], both, folder.path())
        .get({"idle", "kernel void idle(int unused) {}", ""}, [&](const cl::Program&) { return ++checks, ""; });
  }
  EXPECT_EQ(checks, 1);
}

}  // namespace
}  // namespace xs::test
