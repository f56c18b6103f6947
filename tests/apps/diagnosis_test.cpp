#include "xsinfo/diagnosis.hpp"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "support/process.hpp"

namespace xs::apps {
namespace {

using testing::HasSubstr;

class Diagnosis : public testing::Test {
 protected:
  std::string advice(const std::set<std::string>& libraries, const std::string& pocl_cache_error = "") {
    std::string text;
    const Machine machine{
        vendors_.path(),
        [&](const std::string& name) { return libraries.contains(name) ? "" : load_error_; },
        [&](const std::string& file) { return device_files_.contains(file) ? device_files_[file] : ENOENT; },
        [&](const char* name) { return variables_.contains(name) ? variables_[name] : nullptr; },
        pocl_cache_error,
        memory_limit_};
    for (const Advice& one : diagnose(inventory_, machine)) text += one.problem + one.remedy;
    return text;
  }

  test::TemporaryFolder vendors_;
  Inventory inventory_{{{"Portable Computing Language", "3.0", 1}}, {DeviceInfo()}};
  std::string load_error_ = "the loader's words", memory_limit_;
  std::map<std::string, int> device_files_;
  std::map<std::string, const char*> variables_;
};

TEST_F(Diagnosis, HealthyMachineGetsNone) { EXPECT_EQ(advice({"libpocl.so.2"}), ""); }

TEST_F(Diagnosis, DriverWithoutAVendorFile) {
  EXPECT_THAT(advice({"libnvidia-opencl.so.1"}), HasSubstr("echo libnvidia-opencl.so.1 > ~/.opencl/nvidia.icd"));
}

TEST_F(Diagnosis, VendorFileWithoutADriver) {
  const std::string file = vendors_.write("amd.icd", "libamdocl64.so\r\n");
  EXPECT_THAT(advice({}), HasSubstr(file + " names 'libamdocl64.so', which cannot be loaded: the loader's words"));
  EXPECT_THAT(advice({"libamdocl64.so"}), HasSubstr(file + " has a carriage return"));
}

TEST_F(Diagnosis, VendorFileThatNamesNothing) {
  const std::string empty = vendors_.write("a.icd", "\n"), large = vendors_.write("b.icd", std::string(5000, 'x'));
  std::filesystem::create_symlink("/dev/zero", vendors_.path() / "c.icd");
  EXPECT_THAT(advice({}), testing::AllOf(HasSubstr(empty + " is empty"), HasSubstr("c.icd is no plain file"),
                                         HasSubstr(large + " cannot be read: the file is larger than 4 KiB")));
}

TEST_F(Diagnosis, DriverWithoutADeviceGetsItsOwnCause) {
  const std::string library = "libnvidia-opencl.so.1";
  std::ignore = vendors_.write("nvidia.icd", library + '\n');
  EXPECT_THAT(advice({library}), HasSubstr("offers no device: there is no /dev/nvidiactl"));
  device_files_["/dev/nvidiactl"] = EACCES;
  EXPECT_THAT(advice({library}), HasSubstr("/dev/nvidiactl: Permission denied"));
  device_files_["/dev/nvidiactl"] = 0;
  variables_["CUDA_VISIBLE_DEVICES"] = "";
  EXPECT_THAT(advice({library}), HasSubstr("CUDA_VISIBLE_DEVICES is ''"));
}

TEST_F(Diagnosis, PoclWithoutACacheFolder) {
  std::ignore = vendors_.write("pocl.icd", "libpocl.so.2");
  EXPECT_THAT(advice({"libpocl.so.2"}, "no folder"), HasSubstr("PoCL cannot build kernels: no folder"));
  inventory_ = {{{"Portable Computing Language", "3.0", 0}}, {}};
  EXPECT_THAT(advice({"libpocl.so.2"}, "no folder"),
              testing::AllOf(HasSubstr("no device: no folder.Set POCL_CACHE_DIR"), testing::Not(HasSubstr("/dev/"))));
}

TEST_F(Diagnosis, GpuWithoutADriver) {
  device_files_["/dev/nvidiactl"] = 0;
  EXPECT_THAT(advice({}), testing::AllOf(HasSubstr("the loader's words"), HasSubstr("NVIDIA_DRIVER_CAPABILITIES")));
}

TEST_F(Diagnosis, DriverThatDoesNotFitIntoMemoryIsNotMissing) {
  inventory_ = {};
  device_files_["/dev/nvidiactl"] = 0;
  std::ignore = vendors_.write("pocl.icd", "libpocl.so.2");
  load_error_ = "libLLVM-15.so.1: failed to map segment from shared object";
  EXPECT_THAT(advice({}), testing::AllOf(HasSubstr("noexec"), testing::Not(HasSubstr("Install"))));
  memory_limit_ = "ulimit -v is 200 MiB";
  EXPECT_THAT(advice({}), testing::AllOf(HasSubstr(memory_limit_), testing::Not(HasSubstr("Install"))));
  std::ignore = vendors_.write("nvidia.icd", "libnvidia-opencl.so.1");
  EXPECT_THAT(advice({"libnvidia-opencl.so.1"}), HasSubstr("offers no device.This process has a memory limit"));
}

TEST_F(Diagnosis, NoPlatform) {
  inventory_ = {};
  EXPECT_THAT(advice({}), HasSubstr("pocl-opencl-icd"));
}

TEST_F(Diagnosis, LoadersWordsAreThoseOfTheSystem) {
  const Machine machine = this_machine();
  EXPECT_THAT(machine.load_error(vendors_.path() / "absent.so"), HasSubstr("cannot open shared object file"));
  EXPECT_THAT(machine.load_error(vendors_.write("text.so", std::string(200, 'x'))), HasSubstr("invalid ELF header"));
  EXPECT_THAT(machine.load_error("libm.so.6"), HasSubstr("clGetExtensionFunctionAddress"));
}

}  // namespace
}  // namespace xs::apps
