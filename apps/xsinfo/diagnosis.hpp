// Why an OpenCL driver does not show up, and how to mend it.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "runtime/inventory.hpp"

namespace xs::apps {

struct Machine {
  std::filesystem::path vendor_folder;
  std::function<bool(const std::string& library)> can_load;
  bool has_nvidia_gpu = false;
};

Machine this_machine();

struct Advice {
  std::string problem;
  std::string remedy;
};

std::vector<Advice> diagnose(const Inventory& inventory, const Machine& machine);

}  // namespace xs::apps
