#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "runtime/element_type.hpp"
#include "runtime/memory/memory.hpp"
#include "runtime/program/kernel.hpp"
#include "runtime/stream/stream.hpp"

namespace xs::apps {

// Random reals in (-1, 1) that fill the type's mantissa. A complex element is two of them.
std::vector<double> random_values(ElementType type, std::size_t elements, unsigned seed);

constexpr double unit_roundoff(ElementType type) { return is_double(type) ? 0x1p-53 : 0x1p-24; }

// Of relative_error() for sums of that many random terms. Their rounding errors add up like a random walk, and the
// factor leaves room for the unluckiest of millions of sums.
inline double sum_tolerance(ElementType type, double terms) { return 16 * unit_roundoff(type) * std::sqrt(1 + terms); }

// An array of any element type on the device, which the host sees as doubles.
class DeviceValues {
 public:
  DeviceValues(Stream& stream, ElementType type, const std::vector<double>& values);
  // Offsets or lengths, which only kernels read.
  DeviceValues(Stream& stream, const std::vector<int>& integers);

  [[nodiscard]] const BufferView& view() const { return view_; }
  [[nodiscard]] std::size_t bytes() const { return view_.size; }
  [[nodiscard]] std::vector<double> download(Stream& stream) const;
  void upload(Stream& stream, const std::vector<double>& values) const;
  // Sets every value to NaN.
  void poison(Stream& stream) const;

 private:
  ElementType type_ = ElementType::real4;
  OwnedMemory memory_;
  BufferView view_;
};

// The largest difference over the largest expected magnitude; infinite if `actual` has a NaN.
double relative_error(const std::vector<double>& actual, const std::vector<double>& expected);

// relative_error() against values that are kept on the device.
class DeviceComparison {
 public:
  DeviceComparison(Stream& stream, ElementType type, const std::vector<double>& expected);

  double relative_error(const DeviceValues& actual);

 private:
  Stream& stream_;
  std::size_t real_size_;
  double magnitude_;
  Grid grid_;
  DeviceValues expected_, differences_;
  Kernel kernel_;
};

}  // namespace xs::apps
