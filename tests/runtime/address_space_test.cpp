#include "runtime/memory/address_space.hpp"

#include <gmock/gmock.h>

#include <fstream>
#include <random>

namespace xs {
namespace {

constexpr std::size_t kMiB = 1 << 20;

// What `ulimit -v` counts of it.
std::size_t inaccessible_bytes() {
  std::ifstream maps("/proc/self/maps");
  std::size_t total = 0;
  for (std::string line; std::getline(maps, line);) {
    std::size_t dash = 0;
    const std::size_t first = std::stoul(line, &dash, 16);
    if (line.find(" ---p ") != std::string::npos) total += std::stoul(line.substr(dash + 1), nullptr, 16) - first;
  }
  return total;
}

TEST(AddressSpace, SmallRangesThatStayHoldNoTemporariesAddresses) {
  for (const std::size_t temporary : {kMiB / 2, 5 * kMiB, 64 * kMiB, 8192 * kMiB}) {
    AddressSpace space;
    const std::size_t before = inaccessible_bytes();
    for (int step = 0; step < 1000; ++step) {
      const std::byte* range = space.reserve(temporary);
      ASSERT_NE(space.reserve(1024), nullptr);
      space.release(range);
    }
    EXPECT_LT(inaccessible_bytes() - before, 100 * kMiB) << temporary;
  }
}

TEST(AddressSpace, RangesNeverTouchAndAllIsGivenBack) {
  AddressSpace space;
  const std::size_t before = inaccessible_bytes();
  std::mt19937_64 random(1);
  std::map<const std::byte*, std::size_t> live;
  for (int step = 0; step < 20000; ++step) {
    if (live.size() > 300) {
      const auto victim = std::next(live.begin(), static_cast<long>(random() % live.size()));
      space.release(live.extract(victim).key());
    }
    const std::size_t bytes = 1 + random() % (std::size_t{1} << random() % 28);
    const auto [range, is_new] = live.emplace(space.reserve(bytes), bytes);
    ASSERT_TRUE(is_new && space.owns(range->first) && space.owns(range->first + bytes));
    if (range != live.begin()) ASSERT_LT(std::prev(range)->first + std::prev(range)->second, range->first);
    if (std::next(range) != live.end()) ASSERT_LT(range->first + bytes, std::next(range)->first);
  }
  for (const auto& [range, bytes] : live) space.release(range);
  EXPECT_LT(inaccessible_bytes() - before, 100 * kMiB);
}

TEST(AddressSpace, ReleasedAddressesAreNotHandedOutAgainSoon) {
  for (const std::size_t bytes : {std::size_t{100}, 1024 * kMiB}) {
    AddressSpace space;
    std::set<const std::byte*> seen;
    for (int step = 0; step < 100; ++step) {
      const std::byte* range = space.reserve(bytes);
      EXPECT_TRUE(seen.insert(range).second) << bytes << " bytes in step " << step;
      space.release(range);
    }
  }
}

}  // namespace
}  // namespace xs
