// All that the library takes from the environment, read once.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace xs {

// This process's place under an MPI launcher.
struct Rank {
  int index = 0;
  int count = 0;  // 0 where the launcher does not say
  int on_node = 0;
};

struct Settings {
  std::string device;
  std::string device_type;
  std::string vendor;
  std::string variant;
  std::string gemm;  // how FP64 products are computed
  int verbosity = 0;
  std::filesystem::path cache_folder;  // empty: no cache on disk
  std::size_t cache_size = std::size_t{1} << 30U;
  std::filesystem::path data_folder;  // empty: there is no home
  bool use_tuned_parameters = true;
  std::filesystem::path parameters;  // a file or a folder
  std::string upstream_parameters;   // a CSV file, or one row
  bool print_profile = false;
  std::filesystem::path profile_file;
  std::optional<Rank> rank;
  std::optional<std::size_t> workspace;  // bytes of scratch memory that one call may use
  std::optional<int> blas_min;
  bool launch_by_address = true;
  bool dbcsr_has_openmp = true;
  bool dbcsr_wants_g2g = false;
  std::vector<std::string> complaints;  // about values that were ignored
};

using Environment = std::function<const char*(const char*)>;

Settings read_settings(const Environment& environment);
const Settings& settings();

}  // namespace xs
