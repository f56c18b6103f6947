#pragma once

#include <string>
#include <vector>

#include "smm/multiply.hpp"
#include "smm/multiply_mixed.hpp"
#include "support/blocks.hpp"
#include "support/device.hpp"

namespace xs::test {

// The operands of `blocks` on the device.
struct DeviceBlocks {
  explicit DeviceBlocks(const Blocks& blocks)
      : a(blocks.a.bytes(), stream), b(blocks.b.bytes(), stream), c(blocks.c.bytes(), stream) {}

  [[nodiscard]] smm::Operands views() const;
  [[nodiscard]] Stream& queue() const { return *api::stream_of(stream.get()); }
  [[nodiscard]] Bytes result() const { return contents(c, stream); }

  libxstream::Stream stream;
  libxstream::DeviceArray<std::byte> a, b, c;
};

// The names of the variants that the test device can run.
std::vector<std::string> runnable_variants();
const Variant<smm::Stacks>& variant_named(const std::string& name);

// With the variant's defaults unless `parameters` are given. No other variant can cover for it.
smm::StackPlan plan_of(const Variant<smm::Stacks>& variant, const smm::Problem& problem,
                       const Parameters& parameters = {});
smm::Problem uniform_problem(const Blocks& blocks);

Bytes run_uniform(smm::StackPlan& plan, const Blocks& blocks);
Bytes run_mixed(smm::StackPlan& plan, const Blocks& blocks);
Bytes run_uniform(const Variant<smm::Stacks>& variant, const Blocks& blocks);
Bytes run_mixed(const Variant<smm::Stacks>& variant, const Blocks& blocks);

}  // namespace xs::test
