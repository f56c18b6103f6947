#include "smm/mixed_stack.hpp"

#include <algorithm>
#include <climits>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "runtime/error.hpp"
#include "smm/arguments.hpp"

namespace xs::smm {
namespace {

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

using PackedEntry = int __attribute__((vector_size(kPackedEntryLength * sizeof(int))));

// Only the device reads the copy. Streaming stores neither fetch its old lines nor push the stack out of the cache.
void store(PackedEntry entry, int* copy, long index) {
#ifdef __x86_64__
  _mm_stream_si128(reinterpret_cast<__m128i*>(copy) + index, (__m128i)entry);
#else
  reinterpret_cast<PackedEntry*>(copy)[index] = entry;
#endif
}

// Nearly all entries are no larger than an earlier one, and far enough from the arrays' ends for the largest block.
// One comparison shows that. The others get the full check.
class Packer {
 public:
  Packer(const MixedStack& stack, const Lengths& lengths) : stack_(stack), lengths_(lengths) {}

  // False if an entry is too large.
  bool pack(int* copy) {
    for (long index = 0; index < stack_.size; ++index) {
#ifdef __x86_64__
      if (__builtin_cpu_supports("avx2")) index = pack_usual(index, copy);
#endif
      const int* entry = admit(index);
      if (std::max({entry[0], entry[1], entry[2]}) > kLargestPacked) return false;
      store(PackedEntry{packed({entry[0], entry[1], entry[2]}), entry[3], entry[4], entry[5]}, copy, index);
    }
    return true;
  }

  const int* admit(long index) {
    const int* entry = stack_.entries + index * stack_.stride;
    check_entry(stack_, entry, lengths_);
    largest_ = {std::max(largest_.m, entry[0]), std::max(largest_.n, entry[1]), std::max(largest_.k, entry[2])};
    return entry;
  }

  [[nodiscard]] const Shape& largest() const { return largest_; }

 private:
#ifdef __x86_64__
  // This loop is most of a call's time. It reads two integers past an entry, so it leaves the last one.
  [[gnu::target("avx2")]] long pack_usual(long index, int* copy) const {
    const auto [m, n, k] = largest_;
    const int base = stack_.base;
    const auto last_start = [&](long length, int elements) {
      return static_cast<int>(std::min<long>(base + length - elements, INT_MAX));
    };
    const __m256i least = _mm256_setr_epi32(0, 0, 0, base, base, base, INT_MIN, INT_MIN);
    const __m256i most = _mm256_setr_epi32(m, n, k, last_start(lengths_.a, m * k), last_start(lengths_.b, k * n),
                                           last_start(lengths_.c, m * n), INT_MAX, INT_MAX);
    const __m128i low_bytes = _mm_cvtsi32_si128(static_cast<int>(0x80080400));  // of m, n and k, then a zero
    const long stride = stack_.stride, last = stack_.size - 1;
    for (const int* entry = stack_.entries + index * stride; index < last; ++index, entry += stride) {
      const __m256i fields = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(entry));
      if (_mm256_movemask_epi8(_mm256_cmpgt_epi32(least, fields) | _mm256_cmpgt_epi32(fields, most)) != 0) break;
      const __m128i extents = _mm_shuffle_epi8(_mm256_castsi256_si128(fields), low_bytes);
      const __m128i offsets = _mm_loadu_si128(reinterpret_cast<const __m128i*>(entry + 2));
      store((PackedEntry)_mm_blend_epi32(offsets, extents, 1), copy, index);
    }
    return index;
  }
#endif

  const MixedStack& stack_;
  Lengths lengths_;
  Shape largest_{};
};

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

CopiedStack copy_checked(const MixedStack& stack, const Lengths& lengths, int* copy) {
  Packer packer(stack, lengths);
  const bool is_packed = packer.pack(copy);
#ifdef __x86_64__
  _mm_sfence();
#endif
  for (long index = 0; !is_packed && index < stack.size; ++index)
    std::copy_n(packer.admit(index), kMixedEntryLength, copy + kMixedEntryLength * index);
  return {packer.largest(), is_packed};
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
