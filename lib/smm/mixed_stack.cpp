#include "smm/mixed_stack.hpp"

#include <algorithm>
#include <climits>
#include <cstring>

#include "runtime/error.hpp"
#include "smm/arguments.hpp"

namespace xs::smm {
namespace {

// An entry's six integers, and two more that mean nothing.
using Fields = int __attribute__((vector_size(32)));
using UnsignedFields = unsigned __attribute__((vector_size(32)));

// Of each field over a stack. `ends` holds the largest offset plus block size, for A, B and C.
struct Bounds {
  Fields least, most;
  UnsignedFields ends;
};

// This loop is most of a call's time, so it has no branch. An end can overflow only where an offset or an extent is
// out of range, which `least` and `most` show.
[[gnu::always_inline]] inline Bounds copy_with_bounds(const MixedStack& stack, long count, int* copy) {
  Bounds bounds{Fields{} + INT_MAX, {}, {}};
  const long stride = stack.stride;
  for (const int *entry = stack.entries, *end = entry + stride * count; entry != end;
       entry += stride, copy += kMixedEntryLength) {
    Fields fields;
    std::memcpy(&fields, entry, sizeof fields);
    std::memcpy(copy, &fields, sizeof fields);
    const auto plain = (UnsignedFields)fields;
    const unsigned m = plain[0], n = plain[1], k = plain[2];
    const UnsignedFields ends = plain + UnsignedFields{m, m, m, m, k, m, m, m} * UnsignedFields{m, m, m, k, n, n, m, m};
    bounds = {fields < bounds.least ? fields : bounds.least, fields > bounds.most ? fields : bounds.most,
              ends > bounds.ends ? ends : bounds.ends};
  }
  return bounds;
}

#ifdef __x86_64__
[[gnu::target("avx2")]] Bounds copy_with_avx2(const MixedStack& stack, long count, int* copy) {
  return copy_with_bounds(stack, count, copy);
}
#endif

Bounds copy_with_best_vectors(const MixedStack& stack, long count, int* copy) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return copy_with_avx2(stack, count, copy);
#endif
  return copy_with_bounds(stack, count, copy);
}

}  // namespace

void check_entry(const MixedStack& stack, const int* entry, const Lengths& lengths) {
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

Shape copy_checked(const MixedStack& stack, const Lengths& lengths, int* copy) {
  // The pass reads and writes past the end of an entry, so the last one is left to the full check.
  const long last = stack.size - 1;
  const Bounds bounds = copy_with_best_vectors(stack, last, copy);
  const auto fits = [&](int field, long length) {
    return bounds.least[field] >= stack.base && long{bounds.ends[field]} - stack.base <= length;
  };
  const bool are_all_inside = std::min({bounds.least[0], bounds.least[1], bounds.least[2]}) >= 0 &&
                              std::max({bounds.most[0], bounds.most[1], bounds.most[2]}) <= kLargestExtent &&
                              fits(3, lengths.a) && fits(4, lengths.b) && fits(5, lengths.c);
  for (long index = are_all_inside ? last : 0; index <= last; ++index)
    check_entry(stack, stack.entries + index * stack.stride, lengths);
  const int* entry = stack.entries + last * stack.stride;
  std::copy_n(entry, kMixedEntryLength, copy + last * kMixedEntryLength);
  return {std::max(bounds.most[0], entry[0]), std::max(bounds.most[1], entry[1]), std::max(bounds.most[2], entry[2])};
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
