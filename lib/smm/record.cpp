#include "smm/record.hpp"

#include "runtime/error.hpp"
#include "runtime/memory/transfer.hpp"
#include "runtime/profile/stack_samples.hpp"
#include "support/log.hpp"

namespace xs::smm {
namespace {

int sample_size(int size) { return std::min(size, StackSamples::kLongestSample); }

// The caller did not ask for a wait, so a stream that other code could block gives nothing.
std::vector<int> fetch(Stream& stream, const BufferView& entries, int integers) {
  if (stream.has_external_dependencies()) return {};
  const Span span(Activity::wait, "record");
  const UnprofiledScope unprofiled;
  std::vector<int> values(static_cast<std::size_t>(integers));
  download(stream, entries, values.data(), values.size() * sizeof(int));
  return values;
}

StackEntries entries_of(const int* first, int size, int stride, int base) {
  StackEntries entries;
  for (long index = 0; index < size; ++index) {
    const int* entry = first + index * stride;
    if (std::min({entry[0], entry[1], entry[2]}) > 0)
      entries.push_back({entry[0], entry[1], entry[2], entry[3] - base, entry[4] - base, entry[5] - base});
  }
  return entries;
}

StackKind kind_of(const MixedStack& stack) {
  for (long index = 0; stack.entries != nullptr && index < stack.size; ++index) {
    const int* entry = stack.entries + index * stack.stride;
    if (size_class(entry[0], entry[1]) == StackKind::mixed_large) return StackKind::mixed_large;
  }
  return stack.entries != nullptr ? StackKind::mixed_small : StackKind::mixed_large;
}

// The stack is queued, so the call must not fail now.
template <class Offer>
void if_recording(const Offer& offer) {
  try {
    if (is_recording_stacks()) offer();
  } catch (const std::exception&) {
    warn_once(formatted("a stack is not recorded: {}", current_error().what()));
  }
}

}  // namespace

void record(Stream& stream, const Problem& problem, const DeviceStack& stack) {
  if_recording([&] {
    const Shape& shape = problem.shape;
    const double flops = flops_per_multiply_add(problem.type) * stack.size * shape.m * shape.n * shape.k;
    stack_samples().offer({formatted("{}-{}", name_of(problem.type), describe(shape)), false, stack.size, flops}, [&] {
      const std::vector<int> offsets = fetch(stream, stack.entries, 3 * sample_size(stack.size));
      StackEntries entries;
      for (std::size_t at = 0; at < offsets.size(); at += 3) {
        entries.push_back({shape.m, shape.n, shape.k, offsets[at] - stack.base, offsets[at + 1] - stack.base,
                           offsets[at + 2] - stack.base});
      }
      return entries;
    });
  });
}

void record(Stream& stream, ElementType type, const MixedStack& stack) {
  if_recording([&] {
    const std::string kind = formatted("{}-{}", name_of(type), describe(Problem{type, kind_of(stack)}));
    stack_samples().offer({kind, true, stack.size, work_of(stack, type).flops}, [&] {
      const int size = sample_size(stack.size);
      if (!stack.on_device) return entries_of(stack.entries, size, stack.stride, stack.base);
      const std::vector<int> values = fetch(stream, *stack.on_device, kMixedEntryLength * size);
      return entries_of(values.data(), values.empty() ? 0 : size, kMixedEntryLength, stack.base);
    });
  });
}

}  // namespace xs::smm
