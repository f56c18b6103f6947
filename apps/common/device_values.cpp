#include "common/device_values.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "runtime/transfer.hpp"

namespace xs::apps {

std::vector<double> random_values(ElementType type, std::size_t elements, unsigned seed) {
  std::mt19937_64 random(seed);
  std::vector<double> values(elements * static_cast<std::size_t>(parts_of(type)));
  for (double& value : values) {
    value = static_cast<double>(static_cast<long>(random())) * 0x1p-63;
    if (!is_double(type)) value = static_cast<float>(value);
  }
  return values;
}

DeviceValues::DeviceValues(Stream& stream, ElementType type, const std::vector<double>& values)
    : type_(type),
      memory_(stream.device(), values.size() * static_cast<std::size_t>(real_bytes(type))),
      view_(memory_.view()) {
  if (is_double(type)) {
    upload(stream, values.data(), view_, bytes());
  } else {
    const std::vector<float> narrow(values.begin(), values.end());
    upload(stream, narrow.data(), view_, bytes());
  }
}

std::vector<double> DeviceValues::download(Stream& stream) const {
  if (is_double(type_)) {
    std::vector<double> values(bytes() / sizeof(double));
    xs::download(stream, view_, values.data(), bytes());
    return values;
  }
  std::vector<float> narrow(bytes() / sizeof(float));
  xs::download(stream, view_, narrow.data(), bytes());
  return {narrow.begin(), narrow.end()};
}

double relative_error(const std::vector<double>& actual, const std::vector<double>& expected) {
  double difference = 0;
  double magnitude = std::numeric_limits<double>::min();
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (std::isnan(actual[i])) return std::numeric_limits<double>::infinity();
    difference = std::max(difference, std::abs(actual[i] - expected[i]));
    magnitude = std::max(magnitude, std::abs(expected[i]));
  }
  return difference / magnitude;
}

}  // namespace xs::apps
