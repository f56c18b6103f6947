// The first-use check of the integer product: one tile of two planes, with more terms than a float can sum exactly. The
// first two vectors hold the largest digits, so a matrix unit that keeps fewer than 24 bits gets their sums wrong.
#include <bit>
#include <cstring>
#include <numeric>
#include <vector>

#include "ozaki/product.hpp"
#include "runtime/memory/transfer.hpp"

namespace xs::ozaki {
namespace {

constexpr std::size_t kRows = kTileRows, kColumns = kTileColumns, kDepth = 9 * kUnit, kPlanes = 2;
constexpr std::size_t kEntries = kRows * kColumns;

// [plane][vector][term]
std::vector<std::int8_t> make_digits(std::size_t vectors, std::uint32_t state) {
  std::vector<std::int8_t> digits(kPlanes * vectors * kDepth);
  for (std::size_t at = 0; at < digits.size(); ++at) {
    state = state * 1664525U + 1013904223U;  // a linear congruential generator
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
    const auto bf16 = static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(static_cast<float>(digits[at])) >> 16U);
    std::memcpy(&bytes[place_of_byte(vectors, vector, byte)],
                width == 1 ? static_cast<const void*>(&digits[at]) : &bf16, width);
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
    const int sum = plane == 0 ? dot(row, 0, column, 1) : dot(row, 0, column, 0) + dot(row, 1, column, 1);
    return output == Output::added && plane == 0 ? sum + dot(row, 0, column, 0) : sum;
  }

  // To be quick, it looks at the sums of the largest digits and at every seventh other one. Seven is coprime to all
  // extents, so that still reaches each row, column, work-item and register.
  [[nodiscard]] std::string mismatch(Output output, const std::vector<std::int32_t>& sums) const {
    for (std::size_t at = 0; at < kPlanes * kEntries; ++at) {
      const std::size_t plane = at / kEntries;
      const auto [row, column] = entry_of_sum(at % kEntries);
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

std::string Products::check(Stream& stream, Plan& plan) {
  const KnownCase known;
  const auto width = static_cast<std::size_t>(plan.problem.digit_bytes);
  std::vector<std::int32_t> sums(kPlanes * kEntries, -1);
  const std::size_t sum_bytes = sums.size() * sizeof sums[0];
  const Scratch a(stream, known.a.size() * width), b(stream, known.b.size() * width), out(stream, sum_bytes);
  upload_digits(stream, known.a, width, a.view());
  upload_digits(stream, known.b, width, b.view());
  upload(stream, sums.data(), out.view(), sum_bytes);
  for (const Output output : {Output::sums, Output::added, Output::residues}) {
    if (output == Output::residues && width == 2) continue;    // crt has int8 digits only
    const int planes = output == Output::added ? 1 : kPlanes;  // only the guard adds, and it has one
    plan.launch(stream, {a.view(), b.view(), out.view()}, {kRows, kColumns, kDepth}, planes, output);
    download(stream, out.view(), sums.data(), sum_bytes);
    if (std::string wrong = known.mismatch(output, sums); !wrong.empty()) return wrong;
  }
  return "";
}

}  // namespace xs::ozaki
