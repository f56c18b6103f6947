#include "smm/packed_stack.hpp"

#include <algorithm>
#include <climits>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace xs::smm {

#ifdef __x86_64__
namespace {

// Only the device reads the copy. Streaming stores neither fetch its old lines nor push the stack out of the cache.
void store(__m128i entry, int* copy, long index) { _mm_stream_si128(reinterpret_cast<__m128i*>(copy) + index, entry); }

// Nearly all entries are no larger than an earlier one, and far enough from the arrays' ends for the largest block.
// Returns the index of the next that is not. It reads two integers past an entry, so it also stops at the last.
[[gnu::target("avx2")]] long pack_usual(const MixedStack& stack, const Lengths& lengths, Shape largest, long index,
                                        int* copy) {
  const auto [m, n, k] = largest;
  const int base = stack.base;
  const auto last_start = [&](long length, int elements) {
    return static_cast<int>(std::min<long>(base + length - elements, INT_MAX));
  };
  const __m256i least = _mm256_setr_epi32(0, 0, 0, base, base, base, INT_MIN, INT_MIN);
  const __m256i most = _mm256_setr_epi32(m, n, k, last_start(lengths.a, m * k), last_start(lengths.b, k * n),
                                         last_start(lengths.c, m * n), INT_MAX, INT_MAX);
  const __m128i low_bytes = _mm_cvtsi32_si128(static_cast<int>(0x80080400));  // of m, n and k, then a zero
  const long stride = stack.stride, last = stack.size - 1;
#pragma GCC unroll 4
  for (const int* entry = stack.entries + index * stride; index < last; ++index, entry += stride) {
    const __m256i fields = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(entry));
    if (_mm256_movemask_epi8(_mm256_cmpgt_epi32(least, fields) | _mm256_cmpgt_epi32(fields, most)) != 0) break;
    const __m128i extents = _mm_shuffle_epi8(_mm256_castsi256_si128(fields), low_bytes);
    store(_mm_blend_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(entry + 2)), extents, 1), copy, index);
  }
  return index;
}

std::optional<Shape> pack(const MixedStack& stack, const Lengths& lengths, int* copy) {
  Shape largest{};
  int full_checks_left = 32 + stack.size / 64;  // each takes as long as twenty usual entries
  for (long index = 0; index < stack.size; ++index) {
    index = pack_usual(stack, lengths, largest, index, copy);
    const int* entry = stack.entries + index * stack.stride;
    const Shape shape{entry[0], entry[1], entry[2]};
    if (std::max({shape.m, shape.n, shape.k}) > kLargestPacked || --full_checks_left < 0) return std::nullopt;
    check_entry(stack, entry, lengths);
    largest = {std::max(largest.m, shape.m), std::max(largest.n, shape.n), std::max(largest.k, shape.k)};
    store(_mm_setr_epi32(packed(shape), entry[3], entry[4], entry[5]), copy, index);
  }
  return largest;
}

}  // namespace

std::optional<Shape> pack_checked(const MixedStack& stack, const Lengths& lengths, int* copy) {
  if (!__builtin_cpu_supports("avx2")) return std::nullopt;
  const std::optional<Shape> largest = pack(stack, lengths, copy);
  _mm_sfence();
  return largest;
}
#else
std::optional<Shape> pack_checked(const MixedStack& /*stack*/, const Lengths& /*lengths*/, int* /*copy*/) {
  return std::nullopt;
}
#endif

}  // namespace xs::smm
