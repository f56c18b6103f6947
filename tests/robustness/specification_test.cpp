// What OpenCL allows a driver to do, or demands of us, and our usual drivers never show.
#include <gmock/gmock.h>

#include <thread>

#include "robustness/faulty_driver.hpp"
#include "runtime/program/kernel.hpp"
#include "support/device.hpp"

namespace xs::test {
namespace {

// Returns whether `wait` lasted until the stream's work could run.
bool waits_for_work(Fault fault, const std::function<void(Stream&)>& wait) {
  const libxstream::Stream stream;
  Gate gate(stream.get());
  std::atomic<bool> is_open = false;
  const std::jthread opener([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    is_open = true;
    gate.open();
  });
  driver().arm(fault, 1);
  wait(*api::stream_of(stream.get()));
  EXPECT_TRUE(driver().disarm());
  return is_open;
}

TEST(Streams, AreWaitedForAlthoughFinishFailsAtOnce) {
  EXPECT_TRUE(waits_for_work(Fault::refusal, [](Stream& stream) { stream.drain(); }));
}

TEST(Streams, AreWaitedForWhereAFenceCannotBeRetained) {
  EXPECT_TRUE(waits_for_work(Fault::failed_retain, [](Stream& stream) { EXPECT_EQ(stream.fence()(), nullptr); }));
}

TEST(Streams, AreFlushedBeforeAnotherWaitsForTheirLaunch) {
  DeviceInfo info = device().info();
  info.quirks.serializes_launches = true;
  Device serial(info);
  Kernel kernel(serial.programs().get({"idle", "kernel void idle(int unused) {}", ""}), "idle", "");
  cl::UserEvent gate(serial.context());
  const ScopedStream first(serial, "first"), second(serial, "second");
  cl_command_queue first_queue = nullptr;
  first->submit("gate", [&](cl_command_queue queue) {
    return clEnqueueBarrierWithWaitList(first_queue = queue, 1, &gate(), nullptr);
  });
  kernel.launch(*first, {}, nullptr, 0);
  driver().last_flushed = nullptr;
  kernel.launch(*second, {}, nullptr, 0);
  EXPECT_EQ(driver().last_flushed, first_queue);
  gate.setStatus(CL_COMPLETE);
}

TEST(Contexts, NameTheComputeModeWhereACardIsTaken) {
  DeviceInfo info = device().info();
  info.nvidia_sm = 90;
  driver().arm(Fault::exclusive_card, 1);
  EXPECT_THAT([&] { Device{info}; }, testing::ThrowsMessage<Error>(testing::HasSubstr("exclusive compute mode")));
  EXPECT_TRUE(driver().disarm());
}

}  // namespace
}  // namespace xs::test
