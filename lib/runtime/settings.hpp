// All that the library takes from the environment, read once.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/rank.hpp"

namespace xs {

// A variable that narrows the list of devices. It has two names (LIBXSTREAM_* and ACC_OPENCL_*), and `variable` is the
// one that was set, for messages.
struct DeviceFilter {
  std::string variable, value;
};

struct Settings {
  DeviceFilter device, device_type, vendor;
  std::string variant;
  std::string gemm;  // how FP64 products are computed
  int verbosity = 0;
  std::filesystem::path cache_folder;  // empty: no cache on disk
  std::size_t cache_size = std::size_t{1} << 30U;
  std::filesystem::path data_folder;                // empty: there is no home
  std::vector<std::filesystem::path> site_folders;  // like data_folder, in order of precedence
  bool use_tuned_parameters = true;
  std::filesystem::path parameters;  // a file or a folder
  bool print_profile = false;
  std::filesystem::path profile_file;
  std::filesystem::path trace_file;
  std::filesystem::path record_folder;
  std::optional<Rank> rank;
  int local_rank = 0;
  std::optional<std::size_t> workspace;  // bytes of scratch memory that one call may use
  std::optional<int> blas_min;
  bool launch_by_address = true;
  bool compiles_in_background = true;
  bool dbcsr_has_openmp = true;
  bool dbcsr_wants_g2g = false;
  std::vector<std::string> complaints;  // about values that were ignored
};

using Environment = std::map<std::string, std::string>;

Settings read_settings(const Environment& environment);
const Settings& settings();

enum class Verbosity { device = 1, builds = 2, launches = 3 };

inline bool is_verbose(Verbosity level) { return settings().verbosity >= static_cast<int>(level); }

}  // namespace xs
