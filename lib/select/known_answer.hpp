// For first-use checks: arrays of small whole numbers, whose sums are exact in every type and order.
#pragma once

#include <complex>
#include <string>
#include <vector>

#include "runtime/element_type.hpp"
#include "runtime/stream/stream.hpp"

namespace xs {

using KnownValues = std::vector<std::complex<double>>;

// From -6 to 6 in each part that the type has. They repeat after 13 rows or columns.
std::complex<double> whole_number(ElementType type, long row, long column, long salt);

// Scratch memory with a content.
class KnownArray {
 public:
  KnownArray(Stream& stream, ElementType type, const KnownValues& values);
  KnownArray(Stream& stream, const std::vector<int>& values);

  [[nodiscard]] BufferView view() const { return memory_.view(); }
  // Waits for the stream. Returns the first element that is not as expected, or nothing.
  [[nodiscard]] std::string mismatch(const KnownValues& expected) const;

 private:
  Stream& stream_;
  ElementType type_ = ElementType::real4;
  Scratch memory_;
};

}  // namespace xs
