#include "smm/mixed_stack.hpp"

#include <algorithm>
#include <bit>
#include <climits>
#include <cstring>

#include "runtime/error.hpp"
#include "smm/arguments.hpp"

namespace xs::smm {
namespace {

using Fields = unsigned __attribute__((vector_size(16)));
using Halves = unsigned long __attribute__((vector_size(16)));

[[gnu::noinline]] void check_entry(const MixedStack& stack, const int* entry, const Lengths& lengths) {
  const Shape shape{entry[0], entry[1], entry[2]};
  const auto fits = [&](long offset, long elements, long length) {
    return offset >= stack.base && offset - stack.base + elements <= length;
  };
  try {
    if (!has_work(shape, 1)) return;
    if (fits(entry[3], long{shape.m} * shape.k, lengths.a) && fits(entry[4], long{shape.k} * shape.n, lengths.b) &&
        fits(entry[5], long{shape.m} * shape.n, lengths.c)) {
      return;
    }
    fail(Status::argument,
         "{} at offsets {}, {} and {} (from {}) is out of bounds: A, B and C hold {}, {} and {} elements",
         describe(shape), entry[3], entry[4], entry[5], stack.base, lengths.a, lengths.b, lengths.c);
  } catch (const Error& error) {
    fail(error.status(), "entry {} of the stack: {}", (entry - stack.entries) / stack.stride, error.what());
  }
}

}  // namespace

bool has_products(const MixedStack& stack) {
  if (!has_work({1, 1, 1}, stack.size)) return false;
  if (stack.size > kLongestMixedStack)
    fail(Status::unsupported, "a mixed stack holds at most {} products", kLongestMixedStack);
  if (stack.on_device) return true;
  if (stack.entries == nullptr) fail(Status::argument, "the host stack is null");
  for (long index = 0; index < stack.size; ++index) {
    const int* entry = stack.entries + index * stack.stride;
    if (std::min({entry[0], entry[1], entry[2]}) != 0) return true;
  }
  return false;
}

// This loop is most of a call's time. An entry with extents up to kUsualExtent that starts far enough from the ends of
// its arrays is in bounds, which two comparisons of vectors show. Only the others get the full check.
StackKind copy_checked(const MixedStack& stack, const Lengths& lengths, int* copy) {
  constexpr unsigned kUsualExtent = 64;
  const auto safe_part = [](long length) {
    return static_cast<unsigned>(std::clamp(length - long{kUsualExtent} * kUsualExtent, 0L, long{INT_MAX} - 1));
  };
  const auto base = static_cast<unsigned>(stack.base);
  const Fields least_front = {1, 1, 1, base}, least_back = {1, base, base, base};
  const Fields range_front = {kUsualExtent, kUsualExtent, kUsualExtent, safe_part(lengths.a)};
  const Fields range_back = {kUsualExtent, safe_part(lengths.a), safe_part(lengths.b), safe_part(lengths.c)};
  const long stride = stack.stride;

  Fields extent_bits{};
  for (const int *entry = stack.entries, *end = entry + stride * stack.size; entry != end;
       entry += stride, copy += kMixedEntryLength) {
    Fields front, back;  // m, n, k, A and k, A, B, C
    std::memcpy(&front, entry, sizeof front);
    std::memcpy(&back, entry + 2, sizeof back);
    std::memcpy(copy, &front, sizeof front);
    std::memcpy(copy + 2, &back, sizeof back);
    extent_bits |= front - least_front;
    const auto unusual =
        std::bit_cast<Halves>((front - least_front >= range_front) | (back - least_back >= range_back));
    if ((unusual[0] | unusual[1]) != 0) [[unlikely]]
      check_entry(stack, entry, lengths);
  }
  // Numbers are all below a power of two exactly if the union of their bits is.
  static_assert(std::has_single_bit(unsigned{kSmallExtent}));
  return (extent_bits[0] | extent_bits[1]) < kSmallExtent ? StackKind::mixed_small : StackKind::mixed_large;
}

// Reading every entry would take longer than the rest of the call. The step is odd, as patterns in a stack seldom are.
Work work_of(const MixedStack& stack, ElementType type) {
  constexpr int kEntriesRead = 256;
  Work work{.entries = static_cast<double>(stack.size)};
  if (stack.entries == nullptr) return work;
  const int step = stack.size / kEntriesRead | 1;
  const double weight = work.entries / ceil_div(stack.size, step);
  for (long index = 0; index < stack.size; index += step) {
    const int* entry = stack.entries + index * stack.stride;
    const double m = entry[0], n = entry[1], k = entry[2];
    work.flops += weight * flops_per_multiply_add(type) * m * n * k;
    work.bytes += weight * static_cast<double>(size_of(type)) * (m * k + k * n + m * n);
    work.c_runs += index == 0 ? 1 : entry[5] != entry[5 - stack.stride] ? weight : 0;
  }
  return work;
}

}  // namespace xs::smm
