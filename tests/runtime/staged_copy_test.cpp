#include "runtime/memory/staged_copy.hpp"

#include "runtime/memory/memory.hpp"
#include "runtime/memory/transfer.hpp"
#include "support/device.hpp"

namespace xs::test {
namespace {

TEST(StagedCopy, MovesAnOddNumberOfBytesAtAnOddOffsetAndNoOthers) {
  constexpr std::size_t kBytes = (std::size_t{9} << 20U) + 3;
  const ScopedStream stream(device(), "test");
  const OwnedMemory memory(device(), kBytes + 2);
  fill(*stream, memory.view(), kBytes + 2, 255);
  std::vector<unsigned char> expected(kBytes + 2, 255), found(kBytes + 2);
  for (std::size_t index = 1; index <= kBytes; ++index) expected[index] = static_cast<unsigned char>(index % 251);

  staged_upload(*stream, StagedRange::contiguous(&expected[1], memory.view().advanced(1), kBytes));
  download(*stream, memory.view(), found.data(), found.size());
  EXPECT_TRUE(found == expected);

  found.assign(found.size(), 255);
  fill_zero(*stream, memory.view(), 1);
  fill_zero(*stream, memory.view().advanced(kBytes + 1), 1);
  staged_download(*stream, {StagedRange::contiguous(&found[1], memory.view().advanced(1), kBytes)});
  EXPECT_TRUE(found == expected);
}

}  // namespace
}  // namespace xs::test
