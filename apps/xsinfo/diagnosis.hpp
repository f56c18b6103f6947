// Why an OpenCL driver does not show up, and how to mend it.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "runtime/device/inventory.hpp"

namespace xs::apps {

struct Machine {
  std::filesystem::path vendor_folder;
  // The dynamic loader's words; empty if the library loads.
  std::function<std::string(const std::string& library)> load_error;
  // The errno of opening a device file, or 0.
  std::function<int(const std::string& device_file)> access_error;
  std::function<const char*(const char* name)> environment;
  std::string pocl_cache_error{};
};

Machine this_machine();

struct Advice {
  std::string problem;
  std::string remedy;
};

std::vector<Advice> diagnose(const Inventory& inventory, const Machine& machine);

}  // namespace xs::apps
