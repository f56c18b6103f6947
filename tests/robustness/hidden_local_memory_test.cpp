// Users' kernels on a driver that does not say which kernels have local variables.
#include <gmock/gmock.h>

#include "libxstream_kernel.hpp"
#include "robustness/faulty_driver.hpp"
#include "support/device.hpp"

namespace xs::test {
namespace {

class HiddenLocalMemory : public testing::Test {
 protected:
  void SetUp() override { driver().hides_local_memory = true; }
  void TearDown() override { driver().hides_local_memory = false; }

  // The head comes from a macro, so an interior pointer needs a second kernel that calls this one.
  static std::vector<int> run_on_interior_pointer(const std::string& attribute, const std::string& body) {
    const std::string source =
        "#define HEAD(name) kernel " + attribute + " void name##_int(global int* to)\nHEAD(fill) {" + body + "}";
    const libxstream::Stream stream;
    const libxstream::DeviceArray<int> to(std::vector(3, -1), stream);
    libxstream::Kernel(source, "fill_int").launch(stream, 1, to.data() + 1);
    return contents(to, stream);
  }

  static auto is_refused() {
    return testing::ThrowsMessage<libxstream::Error>(testing::HasSubstr("has local variables or kernel attributes"));
  }
};

TEST_F(HiddenLocalMemory, LeavesAKernelWithoutAnyWorking) {
  EXPECT_THAT(run_on_interior_pointer("", "*to = 7;"), testing::ElementsAre(-1, 7, -1));
}

TEST_F(HiddenLocalMemory, IsFoundByTheCompiler) {
  EXPECT_THAT([] { run_on_interior_pointer("", "local int all[4]; all[get_local_id(0)] = 7; *to = all[*to + 1];"); },
              is_refused());
}

TEST_F(HiddenLocalMemory, CannotBeToldFromAKernelAttribute) {
  EXPECT_THAT([] { run_on_interior_pointer("__attribute__((reqd_work_group_size(1, 1, 1)))", "*to = 7;"); },
              is_refused());
}

}  // namespace
}  // namespace xs::test
