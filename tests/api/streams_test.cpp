#include <chrono>
#include <numeric>
#include <thread>

#include "support/device.hpp"

namespace xs::test {
namespace {

using libxstream::DeviceArray;
using testing::Each;

class Streams : public testing::Test {
 protected:
  // Opens the gate a little later, so that a call that does not wait returns before that.
  static std::jthread open_soon(Gate& gate) {
    return std::jthread([&gate] {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      gate.open();
    });
  }

  libxstream::Stream first_{"first"}, second_{"second"};
  libxstream::Event event_;
  Pinned<int> ones_{256, 1}, result_{256, -1};
  DeviceArray<int> array_{std::vector(256, 0), first_};
};

TEST_F(Streams, EventThatWasNeverRecordedHasOccurred) {
  libxstream_bool_t occurred = -1;
  EXPECT_EQ(libxstream_event_query(event_.get(), &occurred), 0);
  EXPECT_EQ(occurred, 1);
  EXPECT_EQ(libxstream_event_synchronize(event_.get()), 0);
  EXPECT_EQ(libxstream_stream_wait_event(first_.get(), event_.get()), 0);
}

TEST_F(Streams, PinnedCopiesAreAsynchronousAndPollingMakesProgress) {
  Gate gate(first_.get());
  array_.upload(ones_.span(), first_);
  array_.download(result_.span(), first_);
  event_.record(first_);
  EXPECT_FALSE(event_.has_occurred());
  EXPECT_THAT(result_.values(), Each(-1));
  gate.open();
  while (!event_.has_occurred()) std::this_thread::yield();
  EXPECT_THAT(result_.values(), Each(1));
}

TEST_F(Streams, WaitStaysBoundToTheRecordOfItsTime) {
  const libxstream::Stream idle;
  Gate gate(first_.get());
  array_.upload(ones_.span(), first_);
  event_.record(first_);
  event_.hold_back(second_);
  array_.download(result_.span(), second_);

  event_.record(idle);
  event_.sync();
  const std::jthread opener = open_soon(gate);
  second_.sync();

  EXPECT_THAT(result_.values(), Each(1));
}

TEST_F(Streams, AnEventCoversItsWorkHoweverOftenItWasRecordedInVain) {
  for (const int records : {1, 3}) {
    const libxstream::Event polled, awaited;
    std::ranges::fill(result_.span(), -1);
    array_.zero(first_);
    Gate gate(first_.get(), false);
    for (int round = 1; round <= records; ++round) {
      if (round == records) array_.upload(ones_.span(), first_);
      polled.record(first_);
      awaited.record(first_);
      awaited.hold_back(first_);
    }
    EXPECT_FALSE(polled.has_occurred());
    awaited.hold_back(second_);
    array_.download(result_.span(), second_);
    const std::jthread opener = open_soon(gate);
    second_.sync();
    EXPECT_THAT(result_.values(), Each(1));
    while (!polled.has_occurred()) std::this_thread::yield();
  }
}

TEST_F(Streams, AnEventInUseDoesNotWaitForLaterWork) {
  for (int round = 0; round < 3; ++round) {
    array_.upload(ones_.span(), first_);
    event_.record(first_);
    const Gate later_work(first_.get(), false);
    event_.sync();
    EXPECT_TRUE(event_.has_occurred());
  }
}

TEST_F(Streams, ANewStreamGetsTheQueueOfAHealthyOne) {
  const auto queue_of_brief_stream = [](bool loses_work) {
    const libxstream::Stream brief;
    cl::CommandQueue found;
    api::stream_of(brief.get())->submit("a test", [&](cl_command_queue queue) {
      found = cl::CommandQueue(queue, true);
      return CL_SUCCESS;
    });
    if (loses_work) api::stream_of(brief.get())->health()->lose_work("a planted fault");
    return found;
  };
  const cl::CommandQueue first = queue_of_brief_stream(false);
  EXPECT_EQ(queue_of_brief_stream(true)(), first());
  EXPECT_NE(queue_of_brief_stream(false)(), first());
}

TEST_F(Streams, DeviceSynchronizeDrainsStreamsOfOtherThreads) {
  std::optional<libxstream::Stream> foreign;
  std::jthread([&] { foreign.emplace(); }).join();
  Gate gate(foreign->get());
  array_.download(result_.span(), *foreign);
  const std::jthread opener = open_soon(gate);
  ASSERT_EQ(libxstream_device_synchronize(), 0);
  EXPECT_THAT(result_.values(), Each(0));
}

TEST_F(Streams, DefaultStreamWaitsForNoOther) {
  const Gate gate(second_.get());
  ASSERT_EQ(libxstream_memcpy_d2h(array_.data(), result_.data(), 1024, nullptr), 0);
  ASSERT_EQ(libxstream_stream_sync(nullptr), 0);
  EXPECT_THAT(result_.values(), Each(0));
}

TEST_F(Streams, WorkAndEventsOutliveTheirStream) {
  std::optional<libxstream::Stream> brief(std::in_place);
  Gate gate(brief->get());
  array_.download(result_.span(), *brief);
  event_.record(*brief);
  const std::jthread opener = open_soon(gate);
  brief.reset();
  event_.sync();
  EXPECT_THAT(result_.values(), Each(0));
}

TEST_F(Streams, DestroyedHandlesAreRefused) {
  libxstream_stream_t* stream = libxstream::Stream().get();
  libxstream_event_t* event = libxstream::Event().get();
  const libxstream::Stream successor;
  EXPECT_REFUSED(libxstream_stream_sync(stream), LIBXSTREAM_ERROR_ARGUMENT, "was destroyed");
  EXPECT_REFUSED(libxstream_event_destroy(event), LIBXSTREAM_ERROR_ARGUMENT, "was destroyed");
  EXPECT_REFUSED(libxstream_event_synchronize(nullptr), LIBXSTREAM_ERROR_ARGUMENT, "the event is null");
  EXPECT_REFUSED(libxstream_stream_create(nullptr, "", 0), LIBXSTREAM_ERROR_ARGUMENT, "stream_p is null");
}

TEST_F(Streams, LostWorkSticksToItsStreamUntilReset) {
  constexpr int kLost = LIBXSTREAM_ERROR_LOST_WORK;
  libxstream_bool_t occurred = 0;
  event_.record(first_);
  api::stream_of(first_.get())->health()->lose_work("a planted fault");

  EXPECT_REFUSED(libxstream_stream_sync(first_.get()), kLost, "stream 'first' was lost (a planted fault)");
  EXPECT_REFUSED(libxstream_memcpy_h2d(ones_.data(), array_.data(), 4, first_.get()), kLost, "planted");
  EXPECT_REFUSED(libxstream_event_query(event_.get(), &occurred), kLost, "planted");
  EXPECT_REFUSED(libxstream_device_synchronize(), kLost, "planted");
  EXPECT_EQ(libxstream_stream_sync(second_.get()), 0);

  ASSERT_EQ(libxstream_stream_reset(first_.get()), 0);
  EXPECT_THAT(contents(array_, first_), Each(0));
}

TEST_F(Streams, AnyNumberFromAnyThread) {
  std::vector<std::jthread> threads(8);
  for (int id = 0; auto& thread : threads) {
    thread = std::jthread([value = ++id] {
      const std::vector<libxstream::Stream> streams(20);
      for (int round = 0; round < 100; ++round) {
        const libxstream::Event event;
        const Pinned<int> source(1 + 97 * round, value);
        const DeviceArray<int> array(source.span(), streams[round % 20]);
        event.record(streams[round % 20]);
        event.hold_back(streams[(round + 1) % 20]);
        ASSERT_TRUE(contents(array, streams[(round + 1) % 20]) == source.values());
      }
    });
  }
}

// The host's clock brackets the device's from both sides: the gate is shut between the events, and both lie in the
// test.
TEST(TimedEvents, GiveTheTimeBetweenThem) {
  using Clock = std::chrono::steady_clock;
  const auto seconds_since = [](Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
  };
  const libxstream::Stream stream;
  const libxstream::TimedEvent start, end;
  for (int round = 0; round < 2; ++round) {
    const Clock::time_point before = Clock::now();
    start.record(stream);
    start.sync();
    const Clock::time_point after_start = Clock::now();
    Gate gate(stream.get());
    end.record(stream);
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    EXPECT_FALSE(end.has_occurred());
    const double least = seconds_since(after_start);
    gate.open();
    const double elapsed = end.seconds_since(start);
    EXPECT_THAT(elapsed, testing::AllOf(testing::Gt(0.99 * least), testing::Lt(1.01 * seconds_since(before))));
    EXPECT_EQ(start.seconds_since(end), -elapsed);
  }
}

TEST(TimedEvents, RefusePlainAndUnrecordedOnes) {
  const libxstream::Stream stream;
  const libxstream::TimedEvent timed, unrecorded;
  const libxstream::Event plain;
  timed.record(stream);
  plain.record(stream);
  double seconds = -7;
  constexpr int kBad = LIBXSTREAM_ERROR_ARGUMENT;
  EXPECT_REFUSED(libxstream_event_elapsed(plain.get(), timed.get(), &seconds), kBad,
                 "start event was not created as a timed");
  EXPECT_REFUSED(libxstream_event_elapsed(timed.get(), unrecorded.get(), &seconds), kBad,
                 "end event was never recorded");
  EXPECT_REFUSED(libxstream_event_elapsed(timed.get(), nullptr, &seconds), kBad, "null");
  EXPECT_REFUSED(libxstream_event_elapsed(timed.get(), timed.get(), nullptr), kBad, "seconds is null");
  EXPECT_EQ(seconds, -7);
}

TEST(PinnedArray, IsCopiedWithoutAWaitAndFreedWithItsOwner) {
  const libxstream::Stream stream;
  const std::size_t in_use = device().pinned_pool().bytes_in_use();
  {
    libxstream::PinnedArray<int> first(1000, stream);
    const libxstream::PinnedArray<int> from = std::move(first), to(1000, stream);
    std::iota(from.begin(), from.end(), 5);
    std::ranges::fill(to, -1);
    const libxstream::DeviceArray<int> on_device(1000);
    Gate gate(stream.get());
    on_device.upload(from, stream);
    on_device.download(to, stream);
    EXPECT_EQ(to[999], -1);
    gate.open();
    stream.sync();
    EXPECT_EQ(to[999], 1004);
    EXPECT_TRUE(std::ranges::equal(from, to));
    EXPECT_GT(device().pinned_pool().bytes_in_use(), in_use);
  }
  EXPECT_EQ(device().pinned_pool().bytes_in_use(), in_use);
  EXPECT_EQ(libxstream::PinnedArray<int>(0, stream).size(), 0U);
  EXPECT_THROW(libxstream::PinnedArray<int>(SIZE_MAX / 2, stream), libxstream::Error);
}

}  // namespace
}  // namespace xs::test
