// What xsblas was asked to measure.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cases/case.hpp"
#include "cli/command_line.hpp"

namespace xs::apps {

// One routine in one type at one size.
struct DenseJob {
  std::string name;    // "gemm 512x512x64 NT"
  std::string family;  // of the kernels that --variant means
  ElementType type;
  double largest_operand, device_bytes;  // in bytes
  std::function<std::unique_ptr<Case>(Stream&)> make_case;

  // Throws UsageError if the device or the host cannot hold it.
  void require_room(const DeviceInfo& device) const;
};

struct DenseOptions {
  void add_to(CommandLine& command_line);
  // Throws UsageError.
  [[nodiscard]] std::vector<DenseJob> read_jobs() const;

  std::string routine, transposes;
  std::vector<std::string> sizes, types;
  bool is_upper = false, is_on_right = false, wants_values_only = false;
  int repeats = 7;
};

}  // namespace xs::apps
