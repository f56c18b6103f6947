// One tile of two planes, longer than a float can sum. Its first vectors hold the largest digits, which shows whether a
// matrix unit keeps all 24 bits.
#include <bit>
#include <cstring>
#include <numeric>
#include <vector>

#include "ozaki/product.hpp"
#include "runtime/error.hpp"
#include "runtime/memory/transfer.hpp"
#include "runtime/profile/profile.hpp"

namespace xs::ozaki {
namespace {

constexpr std::size_t kRows = kTileRows, kColumns = kTileColumns, kDepth = 9 * kUnit, kPlanes = 2;
constexpr std::size_t kEntries = kRows * kColumns;

// [plane][vector][term]
std::vector<std::int8_t> make_digits(std::size_t vectors, std::uint32_t state) {
  std::vector<std::int8_t> digits(kPlanes * vectors * kDepth);
  for (std::size_t at = 0; at < digits.size(); ++at) {
    state = state * 1664525U + 1013904223U;
    const std::size_t vector = at / kDepth % vectors;
    const bool is_random = vector > 1 || state % 251 == 0;
    digits[at] = static_cast<std::int8_t>(is_random ? state >> 24U : 128 - vector);
  }
  return digits;
}

void upload_digits(Stream& stream, const std::vector<std::int8_t>& digits, std::size_t width, const BufferView& to) {
  const std::size_t vectors = digits.size() / kPlanes / kDepth;
  std::vector<std::uint8_t> bytes(digits.size() * width);
  for (std::size_t at = 0; at < digits.size(); ++at) {
    const std::size_t vector = at / kDepth % vectors, byte = (at / kDepth / vectors * kDepth + at % kDepth) * width;
    const std::size_t place = byte / 128 * vectors * 128 + vector / 8 * 1024 + byte % 128 / 16 * 128 + vector % 8 * 16;
    const auto bf16 = static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(static_cast<float>(digits[at])) >> 16U);
    std::memcpy(&bytes[place + byte % 16], width == 1 ? static_cast<const void*>(&digits[at]) : &bf16, width);
  }
  upload(stream, bytes.data(), to, bytes.size());
}

struct KnownCase {
  [[nodiscard]] int dot(std::size_t row, std::size_t a_plane, std::size_t column, std::size_t b_plane) const {
    const std::int8_t* first = &a[(a_plane * kRows + row) * kDepth];
    return std::inner_product(first, first + kDepth, &b[(b_plane * kColumns + column) * kDepth], 0);
  }

  [[nodiscard]] int expected(Output output, std::size_t plane, std::size_t row, std::size_t column) const {
    const int modulus = kModuli[plane];
    if (output == Output::residues) return (dot(row, plane, column, plane) % modulus + modulus) % modulus;
    return plane == 0 ? dot(row, 0, column, 1) : dot(row, 0, column, 0) + dot(row, 1, column, 1);
  }

  // Every seventh entry, which meets each row, column, work-item and register, and those of the largest digits.
  [[nodiscard]] std::string fault(Output output, const std::vector<std::int32_t>& sums) const {
    for (std::size_t at = 0; at < kPlanes * kEntries; ++at) {
      const std::size_t plane = at / kEntries, quad = at % kEntries / 4;
      const std::size_t row = quad / 32 % 8 * 16 + quad % 32 / 4 + at % 4 / 2 * 8;
      const std::size_t column = quad / 256 * 8 + quad % 4 * 2 + at % 2;
      if (at % 7 != 0 && (row > 1 || column > 1)) continue;
      const int found = output == Output::residues ? sums[at / 4] >> 8 * (at % 4) & 255 : sums[at];
      if (const int wanted = expected(output, plane, row, column); found != wanted)
        return formatted("entry ({}, {}) of plane {} is {}, not {}", row, column, plane, found, wanted);
    }
    return "";
  }

  std::vector<std::int8_t> a = make_digits(kRows, 1), b = make_digits(kColumns, 2);
};

}  // namespace

std::string check_on_first_use(Device& device, Product& product) {
  const UnprofiledScope unprofiled;
  const ScopedStream stream(device, "first-use check");
  const KnownCase known;
  const auto width = static_cast<std::size_t>(product.digit_bytes());
  std::vector<std::int32_t> sums(kPlanes * kEntries, -1);
  const std::size_t sum_bytes = sums.size() * sizeof sums[0];
  const Scratch a(*stream, known.a.size() * width), b(*stream, known.b.size() * width), out(*stream, sum_bytes);
  upload_digits(*stream, known.a, width, a.view());
  upload_digits(*stream, known.b, width, b.view());
  upload(*stream, sums.data(), out.view(), sum_bytes);
  for (const Output output : {Output::sums, Output::residues}) {
    if (output == Output::residues && width == 2) continue;
    try {
      product.launch(*stream, {a.view(), b.view(), out.view()}, {kRows, kColumns, kDepth}, kPlanes, output);
    } catch (const cl::Error&) {
      // Not a verdict to be cached: the cause may pass.
      fail(Status::build, "the {} product does not launch: {}", product.variant().name, current_error().what());
    }
    download(*stream, out.view(), sums.data(), sum_bytes);
    if (std::string fault = known.fault(output, sums); !fault.empty()) return fault;
  }
  return "";
}

}  // namespace xs::ozaki
