// Rank 2 of a job that is dealt out over two nodes is the second on its node, and so takes the second device.
#include "GSPar_PatternMap.hpp"
#include "gpu_vendor_agnostic_layer.h"
#include "libxstream_dbcsr.h"
#include "support/device.hpp"
#include "support/tools.hpp"

namespace xs::test {
namespace {

const std::vector<std::string> kSecondOnItsNode = {"POCL_DEVICES=pthread pthread", "LIBXSTREAM_DEVTYPE=cpu",
                                                   "OMPI_COMM_WORLD_RANK=2", "OMPI_COMM_WORLD_LOCAL_RANK=1"};

class Ranks : public ToolTest {
 protected:
  void SetUp() override {
    if (!is_child() && tool({"xsinfo", "--device", "pthread"}).status != 0 &&
        tool({"xsinfo", "--device", "cpu-"}).status != 0) {
      GTEST_SKIP() << "needs PoCL";
    }
  }
};

TEST_F(Ranks, EveryLayerTakesTheDeviceOfTheRankOnTheNode) {
  if (!is_child()) return void(rerun(kSecondOnItsNode));
  ASSERT_EQ(runtime().device_count(), 2);
  EXPECT_EQ(runtime().active_id(), 1);  // which libaccel and the preloaded BLAS use
  using GSPar::Driver::OpenCL::Instance;
  GSPar::Pattern::Map pattern("");
  EXPECT_EQ(pattern.getGpu<Instance>(), Instance::getInstance()->getGpu(1));
  std::array<float, 4> values{};
  const std::unique_ptr<GSPar::Driver::OpenCL::MemoryObject> on_first(
      Instance::getInstance()->getGpu(0)->malloc(sizeof values, values.data()));
  pattern.setParameter<float*>("values", on_first.get(), GSPar::Pattern::GSPAR_PARAM_PRESENT);
  EXPECT_EQ(pattern.getGpu<Instance>(), Instance::getInstance()->getGpu(0));
  for (const auto& ask_for : {c_dbcsr_acc_set_active_device, gpuSetDevice}) {
    ASSERT_EQ(libxstream_set_active_device(0), 0);
    ASSERT_EQ(runtime().active_id(), 0);
    ask_for(2 % 2);
    EXPECT_EQ(runtime().active_id(), 1);
  }
  for (const int named : {1, 0}) {
    c_dbcsr_acc_set_active_device(named);
    EXPECT_EQ(runtime().active_id(), named);
  }
}

TEST_F(Ranks, ToolsTakeItToo) {
  const nlohmann::json devices = json_of({"xsinfo"}, kSecondOnItsNode)["devices"];
  const auto chosen = std::ranges::find_if(devices, [](const auto& device) { return device["chosen"] == true; });
  ASSERT_NE(chosen, devices.end());
  EXPECT_EQ((*chosen)["id"], 1);
}

}  // namespace
}  // namespace xs::test
