#include <gtest/gtest.h>

#include "runtime/device/device_info.hpp"

namespace xs::test {
namespace {

DeviceInfo device_of(const std::string& platform, const std::string& driver, int nvidia_sm = 0) {
  DeviceInfo device;
  device.platform = platform;
  device.driver = driver;
  device.nvidia_sm = nvidia_sm;
  device.local_memory = 49152;
  return device;
}

constexpr const char* kPocl = "Portable Computing Language";

TEST(Quirks, OnlyPoclBeforeSixSerializesLaunches) {
  EXPECT_TRUE(quirks_of(device_of(kPocl, "3.1+debian")).serializes_launches);
  EXPECT_FALSE(quirks_of(device_of(kPocl, "6.0")).serializes_launches);
  EXPECT_FALSE(quirks_of(device_of("rusticl", "3.1")).serializes_launches);
}

TEST(Quirks, OnlyPoclSixGetsReductionsWithoutOptimization) {
  EXPECT_TRUE(quirks_of(device_of(kPocl, "6.0+debian")).aborts_in_optimized_reductions);
  EXPECT_FALSE(quirks_of(device_of(kPocl, "7.1")).aborts_in_optimized_reductions);
  EXPECT_FALSE(quirks_of(device_of("NVIDIA CUDA", "6.0")).aborts_in_optimized_reductions);
}

TEST(Quirks, NvidiasShortcutsNeedItsOwnDriverAndARecentCard) {
  EXPECT_TRUE(quirks_of(device_of("NVIDIA CUDA", "580.65", 80)).launches_by_address);
  EXPECT_FALSE(quirks_of(device_of("NVIDIA CUDA", "580.65", 75)).launches_by_address);
  EXPECT_FALSE(quirks_of(device_of(kPocl, "6.0", 90)).launches_by_address);
  EXPECT_TRUE(quirks_of(device_of("NVIDIA CUDA", "580.65", 75)).has_slow_lock);
  EXPECT_FALSE(quirks_of(device_of(kPocl, "6.0", 90)).has_slow_lock);
  EXPECT_EQ(static_local_memory_of(device_of("NVIDIA CUDA", "575.51", 90)), 227U << 10U);
  EXPECT_EQ(static_local_memory_of(device_of("NVIDIA CUDA", "570.86", 90)), 49152U);
  EXPECT_EQ(static_local_memory_of(device_of("NVIDIA CUDA", "580.65", 80)), 49152U);
}

}  // namespace
}  // namespace xs::test
