#include "blas/host_transfer.hpp"

#include <numeric>

#include "runtime/memory/memory.hpp"
#include "runtime/memory/transfer.hpp"
#include "support/device.hpp"

namespace xs::test {
namespace {

using blas::Index;

TEST(HostTransfer, ResultIsSpoiledOnlyIfAPartHasArrived) {
  const ScopedStream stream(device(), "test");
  const OwnedMemory memory(device(), 4 * sizeof(double));
  fill_zero(*stream, memory.view(), 4 * sizeof(double));
  std::array<double, 4> host = {1, 1, 1, 1};
  const auto to =
      blas::HostMatrix::column_major({reinterpret_cast<std::byte*>(host.data())}, ElementType::real8, 2, 2, 2);
  const auto from = blas::Matrix::column_major(memory.view(), ElementType::real8, 2, 2, 2);
  const blas::Download sound{from.column_block(0, 1), to.column_block(0, 1)};
  blas::Download unreadable{from.column_block(1, 1), to.column_block(1, 1)};
  unreadable.from.data.buffer = nullptr;  // the driver refuses it at every attempt

  EXPECT_THROW(blas::download(*stream, {unreadable, sound}), cl::Error);
  EXPECT_THAT(host, testing::Each(1.0));
  EXPECT_THROW(blas::download(*stream, {sound, unreadable}), SpoiledResult);
  EXPECT_THAT(host, testing::ElementsAre(0, 0, 1, 1));
}

TEST(HostTransfer, CarriesATriangleInSeveralChunksAndTouchesNothingElse) {
  constexpr Index kOrder = 1100, kHostStep = 1103, kDeviceStep = 1120;
  const ScopedStream stream(device(), "test");
  std::vector<double> source(kOrder * kHostStep), back(source.size(), -1);
  std::iota(source.begin(), source.end(), 0.25);
  const OwnedMemory memory(device(), kOrder * kDeviceStep * sizeof(double));
  const auto host = [&](std::vector<double>& values) {
    return blas::HostMatrix::column_major({reinterpret_cast<std::byte*>(values.data())}, ElementType::real8, kOrder,
                                          kOrder, kHostStep);
  };
  const auto matrix = blas::Matrix::column_major(memory.view(), ElementType::real8, kOrder, kOrder, kDeviceStep);
  blas::upload(*stream, host(source), matrix, blas::kLower);
  blas::download(*stream, {{matrix.transposed(), host(back).transposed(), blas::kUpper}});
  for (Index index = 0; index < kOrder * kHostStep; ++index) {
    const Index row = index % kHostStep;
    ASSERT_EQ(back[index], row >= index / kHostStep && row < kOrder ? source[index] : -1) << index;
  }
}

}  // namespace
}  // namespace xs::test
