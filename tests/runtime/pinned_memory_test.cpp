// Both ways to pin memory work on any device.
#include <algorithm>
#include <cstring>

#include "runtime/memory/memory.hpp"
#include "runtime/memory/transfer.hpp"
#include "support/device.hpp"

namespace xs::test {
namespace {

// Small blocks share regions, and a large one often comes to lie at the address of one that was given back.
void copy_through_new_blocks(Device& device, unsigned seed) {
  std::mt19937_64 random(seed);
  const ScopedStream stream(device, "pinned");
  const OwnedMemory on_device(device, 3000000);
  for (int round = 0; round < 4; ++round) {
    std::vector<std::pair<void*, std::vector<std::uint64_t>>> blocks;
    for (const std::size_t count :
         {1, 45000, 375000, 513, 65536, 65537, 60000, 60000, 60000, 60000, 60000, 60000, 60000}) {
      std::vector<std::uint64_t> values(count);
      std::ranges::generate(values, std::ref(random));
      const std::size_t bytes = count * sizeof values[0];
      void* from = memory().allocate(device, bytes, Placement::pinned_host);
      void* to = memory().allocate(device, bytes, Placement::pinned_host);
      std::memcpy(from, values.data(), bytes);
      std::memset(to, 0xff, bytes);
      upload(*stream, from, on_device.view(), bytes);
      download(*stream, on_device.view(), to, bytes);
      memory().free(from, Placement::pinned_host);
      blocks.emplace_back(to, std::move(values));
    }
    stream->synchronize();
    for (const auto& [found, values] : blocks) {
      EXPECT_TRUE(std::equal(values.begin(), values.end(), static_cast<std::uint64_t*>(found))) << values.size();
      memory().free(found, Placement::pinned_host);
    }
    device.trim_pools();
  }
}

TEST(PinnedMemory, CarriesDataWhileThreadsTakeAndReturnIt) {
  for (const bool pins_own_pages : {false, true}) {
    DeviceInfo info = device().info();
    info.quirks.pins_own_pages = pins_own_pages;
    info.quirks.has_slow_lock = true;
    Device own(info);
    {
      std::vector<std::jthread> threads;
      for (unsigned seed = 0; seed < 4; ++seed) threads.emplace_back(copy_through_new_blocks, std::ref(own), seed);
    }
    EXPECT_EQ(own.pinned_pool().bytes_in_use(), 0U);
  }
}

TEST(PinnedMemory, ASlotOfASlabThatIsStillInUseIsTakenAgainAfterATrim) {
  Device own(device().info());
  const OwnedMemory kept(own, 400000, Placement::pinned_host);
  const void* freed = OwnedMemory(own, 300000, Placement::pinned_host).get();
  own.trim_pools();
  EXPECT_EQ(OwnedMemory(own, 500000, Placement::pinned_host).get(), freed);
}

}  // namespace
}  // namespace xs::test
