// A CPU's buffers stay in place too, so launching by address can be tested on any device.
#include "runtime/quirks/address_probe.hpp"

#include "libxstream_kernel.h"
#include "runtime/memory/memory.hpp"
#include "support/device.hpp"

namespace xs::test {
namespace {

class LaunchByAddress : public testing::Test {
 protected:
  static DeviceInfo wanting_it() {
    DeviceInfo info = device().info();
    info.quirks.launches_by_address = true;
    return info;
  }

  std::uint64_t address_with(const std::string& from, const std::string& to) {
    ProgramSource source = AddressProbe::default_source();
    source.text.replace(source.text.find(from), from.size(), to);
    return AddressProbe(device_, source)
        .address_of(cl::CommandQueue(device_.context(), device_.info().handle),
                    cl::Buffer(device_.context(), CL_MEM_READ_WRITE, 64));
  }

  Device device_{wanting_it()};
};

TEST_F(LaunchByAddress, IsForNvidiasOwnPlatform) {
  EXPECT_EQ(OwnedMemory(device(), 64).view().address != 0,
            device().info().platform == "NVIDIA CUDA" && device().info().nvidia_sm >= 80);
}

TEST_F(LaunchByAddress, IsGivenUpWhereItsTestFails) {
  EXPECT_NE(address_with("", ""), 0U);
  EXPECT_EQ(address_with("(ulong)(buffer + offset)", "(ulong)buffer"), 0U);
  EXPECT_EQ(address_with("buffer[offset]", "0x0123456789abcdef"), 0U);
  EXPECT_EQ(address_with("buffer[offset]", "nonsense"), 0U);
}

TEST_F(LaunchByAddress, EndsForGoodWhenTheBufferIsLent) {
  cl_mem lent = nullptr;
  {
    const OwnedMemory array(device_, 1000), other(device_, 10);
    ASSERT_NE(array.view().address, 0U);
    ASSERT_EQ(libxstream_memdev_get_opencl(static_cast<char*>(array.get()) + 8, &lent, nullptr), 0);
    EXPECT_EQ(array.view().address, 0U);
    EXPECT_NE(other.view().address, 0U);
  }
  const OwnedMemory successor(device_, 1000);
  ASSERT_EQ(successor.view().buffer, lent);
  EXPECT_EQ(successor.view().address, 0U);
}

}  // namespace
}  // namespace xs::test
