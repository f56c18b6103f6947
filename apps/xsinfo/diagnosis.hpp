// Why an OpenCL driver does not show up, and how to mend it.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "runtime/device/inventory.hpp"

namespace xs::apps {

// What the diagnosis asks of the system, so that tests can stand in for it.
struct Machine {
  std::filesystem::path vendor_folder;
  // The message of dlerror(); empty if the library loads.
  std::function<std::string(const std::string& library)> load_error;
  // The errno of opening a device file, or 0.
  std::function<int(const std::string& device_file)> access_error;
  std::function<const char*(const char* name)> environment;
  std::string pocl_cache_error{};
  std::string memory_limit{};  // such as "ulimit -v is 200 MiB"; empty without one
};

Machine this_machine();

struct Advice {
  std::string problem;
  std::string remedy;
};

std::vector<Advice> diagnose(const Inventory& inventory, const Machine& machine);

}  // namespace xs::apps
