#pragma once

#include "cases/case.hpp"
#include "cases/device_values.hpp"
#include "smm/norms.hpp"

namespace xs::apps {

// The squared norms of adjacent blocks of 1, 2, ..., `count` doubles.
class NormsCase : public CaseOn<Selector<smm::Norms>> {
 public:
  NormsCase(Stream& stream, int count);

  void run() override;
  Check check() override;

  static constexpr std::array kTypes = {ElementType::real8};
  static Cases self_tests(Stream& stream, ElementType type);

 private:
  std::vector<double> expected_;
  std::optional<DeviceValues> data_, offsets_, lengths_, norms_;
};

}  // namespace xs::apps
