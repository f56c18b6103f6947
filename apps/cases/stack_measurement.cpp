#include "cases/stack_measurement.hpp"

#include "runtime/memory/transfer.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

// A mixed stack has two plans, which mostly agree.
void append(std::string& text, const std::string& part) {
  if (text != part) text += (text.empty() ? "" : " | ") + part;
}

}  // namespace

Measurement measure_stack(Stream& stream, Selector<smm::Stacks>& planner, ElementType type, Stack stack,
                          TimingEffort effort) {
  Measurement result{"smm", std::string(name_of(type)), stack.name, static_cast<long>(stack.products.size())};
  StackCase stack_case(stream, type, std::move(stack));
  Plans plans;
  for (const smm::Problem& problem : stack_case.problems()) {
    const Choice& choice = plans.emplace_back(planner.get(problem))->choice();
    append(result.variant, choice.variant);
    append(result.parameters, describe(choice.parameters));
    append(result.origin, choice.origin);
  }
  result.flops = stack_case.flops();
  result.bytes = stack_case.distinct_bytes();
  result.error = stack_case.error(plans);
  result.is_right = *result.error <= stack_case.tolerance();
  if (effort.rounds > 0)
    result.timing = time_calls(
        stream, [&] { stack_case.multiply(plans); }, effort);
  return result;
}

void check_transposes(int m, int n, int count) {
  const long area = long{m} * n;
  if (area > smm::kLargestTransposeArea)
    refuse("a block of {}x{} has more than {} elements to transpose", m, n, smm::kLargestTransposeArea);
  if (area * count > kLongestArray) refuse("{} blocks of {}x{} need more than {} elements", count, m, n, kLongestArray);
}

void check_array(const DeviceInfo& device, ElementType type, long elements) {
  const std::size_t bytes = static_cast<std::size_t>(elements) * size_of(type);
  if (bytes > device.largest_allocation) {
    refuse("the stack needs an array of {}, but {} allocates at most {}", describe_bytes(bytes), device.name,
           describe_bytes(device.largest_allocation));
  }
}

Measurement measure_transposes(Stream& stream, Selector<smm::Transposes>& transposer, ElementType type, int m, int n,
                               int count, TimingEffort effort) {
  check_transposes(m, n, count);
  const long area = long{m} * n;
  const std::vector<double> values = random_values(type, static_cast<std::size_t>(area * count), 1);
  std::vector<double> expected(values.size());
  std::vector<int> offsets;
  const long parts = parts_of(type);
  for (long offset = 0; offset < area * count; offset += area) {
    offsets.push_back(static_cast<int>(offset));
    for (long at = 0; at < area; ++at) {
      std::copy_n(values.begin() + parts * (offset + at), parts,
                  expected.begin() + parts * (offset + at % m * n + at / m));
    }
  }
  const DeviceValues data(stream, type, values);
  const OwnedMemory device_offsets(stream.device(), offsets.size() * sizeof(int));
  const BufferView offsets_view = device_offsets.view();
  upload(stream, offsets.data(), offsets_view, offsets_view.size);
  const auto transpose = [&] { smm::transpose(stream, transposer, type, m, n, offsets_view, count, data.view()); };

  Measurement result{"transpose",
                     std::string(name_of(type)),
                     formatted("{}x{}", m, n),
                     count,
                     transposer.get(smm::Transposes::problem_for(type, m, n))->choice.variant,
                     "",
                     "default"};
  result.bytes = 2 * static_cast<double>(data.bytes());
  transpose();
  result.error = relative_error(data.download(stream), expected);
  result.is_right = result.error == 0;
  if (effort.rounds > 0) result.timing = time_calls(stream, transpose, effort);
  return result;
}

void require_variant(const std::string& forced, const DeviceInfo& device, ElementType type) {
  if (forced.empty()) return;
  const std::string unsupported_reason = xs::unsupported_reason<smm::Stacks>(forced, device, {type});
  if (!unsupported_reason.empty()) refuse("variant '{}' cannot run on {}: {}", forced, device.name, unsupported_reason);
}

}  // namespace xs::apps
