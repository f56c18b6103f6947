// A fault while results are copied back, when the host's old values are partly gone.
#include "blas/host_transfer.hpp"
#include "robustness/faulty_driver.hpp"
#include "runtime/memory/memory.hpp"
#include "support/device.hpp"
#include "support/random_values.hpp"

namespace xs::test {
namespace {

TEST(Download, IsWholeOrAbsentAfterOneLostCommand) {
  const std::vector<double> old_values(16, -1);
  std::vector<double> results = random_values(16, 0.0, 1.0);
  const auto on_host = [](std::vector<double>& values) {
    return blas::HostMatrix::column_major({reinterpret_cast<std::byte*>(values.data())}, ElementType::real8, 8, 2, 8);
  };
  const OwnedMemory memory(device(), results.size() * sizeof(double));
  const auto from = blas::Matrix::column_major(memory.view(), ElementType::real8, 8, 2, 8);
  int refusals = 0, second_attempts = 0;
  for (long n = 1, strikes = 0; strikes == n - 1; ++n) {
    const ScopedStream stream(device(), "test");
    blas::upload(*stream, on_host(results), from);
    std::vector<double> host = old_values;
    const blas::HostMatrix to = on_host(host);
    driver().arm(Fault::lost_command, n);
    try {
      blas::download(*stream, {{from.column_block(0, 1), to.column_block(0, 1)},
                               {from.column_block(1, 1), to.column_block(1, 1)}});
      EXPECT_EQ(host, results) << "command " << n;
    } catch (const Error&) {
      EXPECT_EQ(host, old_values) << "command " << n;
      ++refusals;
    }
    strikes += driver().disarm() ? 1 : 0;
    try {
      stream->throw_if_failed();
    } catch (const Error&) {
      second_attempts += host == results ? 1 : 0;
    }
  }
  EXPECT_GT(refusals, 0);
  EXPECT_GT(second_attempts, 0);
}

}  // namespace
}  // namespace xs::test
