#include "xsinfo/diagnosis.hpp"

#include <gmock/gmock.h>

#include <set>

#include "support/process.hpp"

namespace xs::apps {
namespace {

using testing::HasSubstr;

class Diagnosis : public testing::Test {
 protected:
  std::string advice(const std::set<std::string>& libraries, bool has_nvidia_gpu = false) {
    std::string text;
    const Machine machine{vendors_.path(), [&](const std::string& name) { return libraries.contains(name); },
                          has_nvidia_gpu};
    for (const Advice& one : diagnose(inventory_, machine)) text += one.problem + one.remedy;
    return text;
  }

  test::TemporaryFolder vendors_;
  Inventory inventory_{{{"Portable Computing Language", "3.0", 1}}, {DeviceInfo()}};
};

TEST_F(Diagnosis, HealthyMachineGetsNone) { EXPECT_EQ(advice({"libpocl.so.2"}), ""); }

TEST_F(Diagnosis, DriverWithoutAVendorFile) {
  EXPECT_THAT(advice({"libnvidia-opencl.so.1"}), HasSubstr("echo libnvidia-opencl.so.1 > ~/.opencl/nvidia.icd"));
}

TEST_F(Diagnosis, VendorFileWithoutADriver) {
  const std::string file = vendors_.write("amd.icd", "libamdocl64.so\r\n");
  EXPECT_THAT(advice({}), HasSubstr(file + " names 'libamdocl64.so', which cannot be loaded"));
  EXPECT_THAT(advice({"libamdocl64.so"}), HasSubstr("AMD's OpenCL driver loads, but offers no device"));
}

TEST_F(Diagnosis, GpuWithoutADriver) { EXPECT_THAT(advice({}, true), HasSubstr("NVIDIA_DRIVER_CAPABILITIES")); }

TEST_F(Diagnosis, NoPlatform) {
  inventory_ = {};
  EXPECT_THAT(advice({}), HasSubstr("pocl-opencl-icd"));
}

}  // namespace
}  // namespace xs::apps
