// All that the tuner knows of a kernel family.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/device/device.hpp"
#include "select/parameter_file.hpp"

namespace xs::apps {

// One problem to tune, and the load to tune it under.
struct Target {
  std::string family, type, problem;
  std::string forced_variant{};
  std::string stack_file{};
  int size = 0;  // 0: the family's usual
  double c_run_length = 0;
  double weight = 1;  // its claim on the budget

  [[nodiscard]] std::string name() const { return type + ' ' + problem; }
};

struct Description {
  std::string variant;
  ParameterSpace space;
  std::string launch_parameter;
  std::function<bool(const Parameters&)> is_promising;
  Parameters defaults;
  Parameters incumbent;  // what the library would use now
  std::vector<Parameters> neighbours{};
};

struct Load {
  long size = 0;
  double flops = 0;
  double bytes = 0;
};

// A target on a device. It lives in a worker process, since a candidate may hang or crash.
class Testbed {
 public:
  virtual ~Testbed() = default;

  // Into the cache on disk, without touching the device.
  virtual void compile(const Parameters& parameters) = 0;
  // Makes the data and the reference. The calls below come after it.
  virtual Load prepare() = 0;
  struct Check {
    double error;
    bool is_right;
  };
  // One run against the reference.
  virtual Check check(const Parameters& parameters) = 0;
  // Seconds per call, over `calls` calls.
  virtual double time(const Parameters& parameters, int calls) = 0;
};

struct Family {
  std::function<Description(const DeviceInfo&, const Target&)> describe;
  std::function<std::unique_ptr<Testbed>(Device&, const Target&)> open;
};

Family smm_family();
Family gemm_family();
// Those above, chosen by Target::family.
Family all_families();

// Why no device at all could use the entry; empty if one could.
std::string validate_entry(const ParameterEntry& entry);

// Throws UsageError if the data of the target would be past a limit.
void check_target(const DeviceInfo& device, const Target& target);

}  // namespace xs::apps
