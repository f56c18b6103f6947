#include "select/known_answer.hpp"

#include <cstring>

#include "runtime/memory/transfer.hpp"
#include "support/format.hpp"

namespace xs {

std::complex<double> whole_number(ElementType type, long row, long column, long salt) {
  const auto part = [&](long seed) {
    return static_cast<double>((row * 31 + column * 17 + row * column + seed) % 13 - 6);
  };
  return {part(salt), is_complex(type) ? part(salt + 5) : 0.0};
}

KnownArray::KnownArray(Stream& stream, ElementType type, const KnownValues& values)
    : stream_(stream), type_(type), memory_(stream, values.size() * size_of(type)) {
  std::vector<std::byte> bytes(view().size);
  for (std::size_t index = 0; index < values.size(); ++index) {
    const std::complex<float> narrow(values[index]);
    std::memcpy(&bytes[index * size_of(type)], is_double(type) ? static_cast<const void*>(&values[index]) : &narrow,
                size_of(type));
  }
  upload(stream, bytes.data(), view(), bytes.size());
}

KnownArray::KnownArray(Stream& stream, const std::vector<int>& values)
    : stream_(stream), memory_(stream, values.size() * sizeof(int)) {
  upload(stream, values.data(), view(), view().size);
}

std::string KnownArray::mismatch(const KnownValues& expected) const {
  std::vector<std::byte> bytes(view().size);
  download(stream_, view(), bytes.data(), bytes.size());
  for (std::size_t index = 0; index < expected.size(); ++index) {
    std::complex<double> found;
    std::complex<float> narrow;
    std::memcpy(is_double(type_) ? static_cast<void*>(&found) : &narrow, &bytes.at(index * size_of(type_)),
                size_of(type_));
    if (!is_double(type_)) found = narrow;
    if (found == expected[index]) continue;
    const auto text = [&](std::complex<double> value) {
      return is_complex(type_) ? formatted("{}{:+}i", value.real(), value.imag()) : formatted("{}", value.real());
    };
    return formatted("element {} of the result is {}, not {}", index, text(found), text(expected[index]));
  }
  return "";
}

}  // namespace xs
