// What both of GSParLib's APIs use: kernel text, exceptions and dimensions.
#ifndef LIBXSTREAM_GSPAR_BASE_HPP
#define LIBXSTREAM_GSPAR_BASE_HPP

// Programs written for GSParLib count on getting these from here.
#include <math.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <exception>
#include <iostream>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// The result is one line, so macros go between GSPAR_DEVICE_MACRO_BEGIN and GSPAR_DEVICE_MACRO_END.
#define GSPAR_STRINGIZE_SOURCE(...) #__VA_ARGS__

namespace GSPar {

class GSParException : public std::exception {
 public:
  explicit GSParException(std::string message, std::string details = "")
      : message_(std::move(message)), details_(std::move(details)) {}

  std::string what() { return message_; }
  const char* what() const noexcept override { return message_.c_str(); }
  std::string getDetails() const { return details_; }

 private:
  std::string message_;
  std::string details_;
};

namespace detail {

template <bool condition>
using When = std::enable_if_t<condition, int>;

template <class Number>
unsigned long extent_of(Number number) {
  if (number > 0 || number == 0) return static_cast<unsigned long>(number);
  throw GSParException("a dimension cannot be " + std::to_string(number));
}

}  // namespace detail

namespace Driver {

// The indices from min to max - 1. A max of 0 means that the dimension is not used.
struct SingleDimension {
  SingleDimension() = default;
  template <class Max, class Min = int, detail::When<std::is_convertible<Max, unsigned long>::value> = 0>
  SingleDimension(Max upper, Min lower = 0) : max(detail::extent_of(+upper)), min(detail::extent_of(+lower)) {}

  unsigned long delta() const { return max - min; }

  unsigned long max = 0;
  unsigned long min = 0;
};

struct Dimensions {
  Dimensions() = default;
  Dimensions(SingleDimension along_x, SingleDimension along_y, SingleDimension along_z = {})
      : x(along_x), y(along_y), z(along_z) {}
  // As a template, it leaves Dimensions({nx, ny}) to the constructor above.
  template <class One = SingleDimension, detail::When<std::is_convertible<One, SingleDimension>::value> = 0>
  Dimensions(One along_x) : x(along_x) {}
  // An array of three maxima, or of three pairs of max and min. As templates, they take no part in {n, 0}.
  template <class Max, detail::When<std::is_integral<Max>::value> = 0>
  Dimensions(Max* maxima) : x(maxima[0]), y(maxima[1]), z(maxima[2]) {}
  template <class Max>
  Dimensions(Max (*pairs)[2]) : x(pairs[0][0], pairs[0][1]), y(pairs[1][0], pairs[1][1]), z(pairs[2][0], pairs[2][1]) {}

  const SingleDimension& operator[](int dimension) const { return this->*member(dimension); }
  SingleDimension& operator[](int dimension) { return this->*member(dimension); }
  bool is(int dimension) const { return (*this)[dimension].max > 0; }
  int getCount() const { return is(0) + is(1) + is(2); }

  SingleDimension x, y, z;

 private:
  static SingleDimension Dimensions::*member(int dimension) {
    if (dimension < 0 || dimension > 2) throw GSParException("there is no dimension " + std::to_string(dimension));
    return dimension == 0 ? &Dimensions::x : dimension == 1 ? &Dimensions::y : &Dimensions::z;
  }
};

}  // namespace Driver
}  // namespace GSPar

#endif
