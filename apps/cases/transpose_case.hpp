#pragma once

#include "cases/case.hpp"
#include "cases/device_values.hpp"
#include "smm/transpose.hpp"

namespace xs::apps {

// In-place transposes of `count` adjacent blocks of m x n.
class TransposeCase : public CaseOn<Selector<smm::Transposes>> {
 public:
  TransposeCase(Stream& stream, ElementType type, int m, int n, int count);

  void run() override;
  Check check() override;

  static Cases self_tests(Stream& stream, ElementType type);
  // Throws UsageError for what is too large to measure.
  static void check_size(int m, int n, int count);

 private:
  ElementType type_;
  int m_, n_, count_;
  std::vector<double> values_;
  DeviceValues data_, offsets_;
};

}  // namespace xs::apps
