#include "support/blocks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace xs::test {
namespace {

template <class Real>
Bytes encode_as(const std::vector<Exact>& values, int parts) {
  std::vector<Real> reals;
  for (const Exact value : values) {
    reals.push_back(static_cast<Real>(value.real()));
    if (parts == 2) reals.push_back(static_cast<Real>(value.imag()));
  }
  Bytes bytes(reals.size() * sizeof(Real));
  std::memcpy(bytes.data(), reals.data(), bytes.size());
  return bytes;
}

template <class Real>
std::vector<Exact> decode_as(const Bytes& bytes, std::size_t parts) {
  std::vector<Real> reals(bytes.size() / sizeof(Real));
  std::memcpy(reals.data(), bytes.data(), bytes.size());
  std::vector<Exact> values;
  for (std::size_t i = 0; i < reals.size(); i += parts) values.emplace_back(reals[i], parts == 2 ? reals[i + 1] : 0);
  return values;
}

long double magnitude(Exact value) { return std::abs(value.real()) + std::abs(value.imag()); }

}  // namespace

int BlockArray::add_block(int elements) {
  const auto draw = [&] {
    const double value = std::uniform_real_distribution<double>(-1, 1)(*random_);
    return is_double(type_) ? value : static_cast<float>(value);
  };
  const bool has_two_parts = is_complex(type_);
  values.insert(values.end(), (*random_)() % 4, Exact(poison_, has_two_parts ? poison_ : 0));
  const auto offset = static_cast<int>(values.size());
  for (int i = 0; i < elements; ++i) values.push_back({draw(), has_two_parts ? draw() : 0});
  values.emplace_back(poison_, has_two_parts ? poison_ : 0);
  return offset;
}

Bytes BlockArray::bytes() const {
  return is_double(type_) ? encode_as<double>(values, parts_of(type_)) : encode_as<float>(values, parts_of(type_));
}

std::vector<Exact> BlockArray::decode(const Bytes& bytes) const {
  return is_double(type_) ? decode_as<double>(bytes, parts_of(type_)) : decode_as<float>(bytes, parts_of(type_));
}

// The gaps of C hold -0, which even the addition of a zero would turn into +0.
Blocks::Blocks(ElementType element_type, int transposed, unsigned seed)
    : type(element_type),
      transposed_up_to(transposed),
      random(seed),
      a(type, NAN, random),
      b(type, NAN, random),
      c(type, -0.0, random) {}

void Blocks::add_products(smm::Shape shape, int count, int c_blocks) {
  const auto [m, n, k] = shape;
  const auto make = [](BlockArray& array, int blocks, int elements) {
    std::vector<int> offsets(blocks);
    for (int& offset : offsets) offset = array.add_block(elements);
    return offsets;
  };
  const int operands = std::min(count, 7);
  const std::vector<int> in_a = make(a, operands, m * k), in_b = make(b, operands, k * n),
                         in_c = make(c, c_blocks, m * n);
  const auto any = [&](const std::vector<int>& offsets) { return offsets[random() % offsets.size()]; };
  for (int entry = 0, target = any(in_c); entry < count; ++entry) {
    if (random() % 3 == 0) target = any(in_c);
    products.push_back({m, n, k, any(in_a), any(in_b), target});
  }
}

void Blocks::shuffle() { std::shuffle(products.begin(), products.end(), random); }

std::vector<int> Blocks::offsets(int base) const {
  std::vector<int> list;
  for (const Product& p : products) list.insert(list.end(), {p.a + base, p.b + base, p.c + base});
  return list;
}

testing::AssertionResult Blocks::matches(const Bytes& result, int times) const {
  std::vector<Exact> expected = c.values;
  std::vector<long double> scale(expected.size()), terms(expected.size());
  for (const Product& p : products) {
    if (p.k == 0) continue;
    const bool transposed = p.k <= transposed_up_to && p.n <= transposed_up_to;
    for (int at = 0; at < p.m * p.n; ++at) {
      const int i = at % p.m, j = at / p.m;
      long double re = 0, im = 0, size = 0;
      for (int l = 0; l < p.k; ++l) {
        const Exact x = a.values[p.a + i + l * p.m], y = b.values[p.b + (transposed ? j + l * p.n : l + j * p.k)];
        re += x.real() * y.real() - x.imag() * y.imag();
        im += x.real() * y.imag() + x.imag() * y.real();
        size += magnitude(x) * magnitude(y);
      }
      expected[p.c + at] += alpha * Exact(times * re, times * im);
      scale[p.c + at] += magnitude(alpha) * times * size;
      terms[p.c + at] += times * (p.k * parts_of(type) + 1);
    }
  }
  const long double epsilon =
      is_double(type) ? std::numeric_limits<double>::epsilon() : std::numeric_limits<float>::epsilon();
  const std::vector<Exact> actual = c.decode(result);
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "C has another size";
  for (std::size_t i = 0; i < actual.size(); ++i) {
    // Rounding errors add up like a random walk; the worst-case bound would hide a lost product in FP32.
    const long double bound = 2 * std::sqrt(terms[i]) * epsilon * (scale[i] + magnitude(c.values[i]));
    const bool is_right =
        std::isnan(expected[i].real()) ? std::isnan(actual[i].real())
        : terms[i] == 0 ? actual[i] == expected[i] && std::signbit(actual[i].real()) == std::signbit(expected[i].real())
                        : magnitude(actual[i] - expected[i]) <= bound;
    if (!is_right) return testing::AssertionFailure() << "C[" << i << "] is " << actual[i] << ", not " << expected[i];
  }
  return testing::AssertionSuccess();
}

}  // namespace xs::test
