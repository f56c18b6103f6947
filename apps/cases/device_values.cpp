#include "cases/device_values.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "runtime/device/device.hpp"
#include "runtime/error.hpp"
#include "runtime/memory/transfer.hpp"

namespace xs::apps {
namespace {

double largest_magnitude(const std::vector<double>& values) {
  double most = std::numeric_limits<double>::min();
  for (const double value : values) most = std::max(most, std::abs(value));
  return most;
}

Kernel comparison_kernel(Device& device, ElementType type) {
  ProgramSource source{"the comparison", "", ""};
  source.add({"common/elements.cl", "apps/compare.cl"}).define("REAL_BITS", 8L * real_bytes(type)).define("PARTS", 1);
  source.define("IS_CPU", device.info().kind == DeviceKind::cpu ? 1 : 0);
  return {device.programs().get(source), "largest_difference", source.label};
}

}  // namespace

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
  upload(stream, values);
}

DeviceValues::DeviceValues(Stream& stream, const std::vector<int>& integers)
    : memory_(stream.device(), integers.size() * sizeof(int)), view_(memory_.view()) {
  xs::upload(stream, integers.data(), view_, bytes());
}

void DeviceValues::upload(Stream& stream, const std::vector<double>& values) const {
  if (is_double(type_)) return xs::upload(stream, values.data(), view_, bytes());
  const std::vector<float> narrow(values.begin(), values.end());
  xs::upload(stream, narrow.data(), view_, bytes());
}

void DeviceValues::poison(Stream& stream) const { fill(stream, view_, bytes(), 0xFF); }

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
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (std::isnan(actual[i])) return std::numeric_limits<double>::infinity();
    difference = std::max(difference, std::abs(actual[i] - expected[i]));
  }
  return difference / largest_magnitude(expected);
}

DeviceComparison::DeviceComparison(Stream& stream, ElementType type, const std::vector<double>& expected)
    : stream_(stream),
      real_size_(static_cast<std::size_t>(real_bytes(type))),
      magnitude_(largest_magnitude(expected)),
      grid_(stream.device().info().kind == DeviceKind::cpu ? Grid{64, 1} : Grid{512, 64}),
      expected_(stream, type, expected),
      differences_(stream, type, std::vector<double>(grid_.groups * grid_.group_size)),
      kernel_(comparison_kernel(stream.device(), type)) {
  // A kernel that saw no difference would pass every candidate.
  std::vector<double> changed = expected;
  changed.back() += magnitude_;
  if (!(std::abs(relative_error(DeviceValues(stream, type, changed)) - 1) < 1e-3) || relative_error(expected_) != 0)
    fail(Status::build, "the kernel that compares results is wrong on {}", stream.device().info().name);
}

double DeviceComparison::relative_error(const DeviceValues& actual) {
  kernel_.launch(stream_, grid_, nullptr, Array(actual.view(), real_size_), Array(expected_.view(), real_size_),
                 static_cast<cl_long>(expected_.bytes() / real_size_), Array(differences_.view(), real_size_));
  const std::vector<double> differences = differences_.download(stream_);
  return *std::max_element(differences.begin(), differences.end()) / magnitude_;
}

}  // namespace xs::apps
