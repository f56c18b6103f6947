#include "runtime/settings.hpp"

#include <cstdlib>

#include "runtime/format.hpp"
#include "runtime/immortal.hpp"
#include "runtime/log.hpp"
#include "runtime/text.hpp"

namespace xs {
namespace {

std::string value_of(const Environment& environment, const char* name) {
  const char* value = environment(name);
  return value == nullptr ? "" : std::string(trimmed(value));
}

std::optional<bool> parse_switch(const std::string& text) {
  const std::string word = lowercase(text);
  if (word == "0" || word == "off" || word == "no" || word == "false") return false;
  if (word == "1" || word == "on" || word == "yes" || word == "true") return true;
  return std::nullopt;
}

// A later change of directory must not move our files.
std::filesystem::path anchored(const std::filesystem::path& path) {
  std::error_code error;
  const auto absolute = std::filesystem::absolute(path, error);
  return error ? path : absolute;
}

std::filesystem::path xdg_folder(const Environment& environment, const char* variable, const char* under_home) {
  const std::filesystem::path xdg = value_of(environment, variable);
  if (xdg.is_absolute()) return xdg / "libxstream";
  const std::filesystem::path home = value_of(environment, "HOME");
  return home.empty() ? home : home / under_home / "libxstream";
}

std::filesystem::path cache_folder(const Environment& environment) {
  const std::string chosen = value_of(environment, "LIBXSTREAM_CACHE");
  const std::optional<bool> enabled = parse_switch(chosen);
  if (enabled == false) return {};
  return chosen.empty() || enabled ? xdg_folder(environment, "XDG_CACHE_HOME", ".cache") : anchored(chosen);
}

std::optional<Rank> rank_of(const Environment& environment) {
  const auto first_of = [&](std::initializer_list<const char*> names) -> std::optional<int> {
    for (const char* name : names) {
      if (const auto value = parse_int(value_of(environment, name)); value >= 0) return value;
    }
    return std::nullopt;
  };
  auto index = first_of({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID"});
  // A batch script has SLURM_PROCID too, but only srun starts a step.
  if (!index && first_of({"SLURM_STEP_ID"})) index = first_of({"SLURM_PROCID"});
  if (!index) return std::nullopt;
  return Rank{*index,
              first_of({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"}).value_or(0),
              first_of({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "SLURM_LOCALID"})
                  .value_or(*index)};
}

void read_parameter_sources(const Environment& environment, Settings& read) {
  const std::string ours = value_of(environment, "LIBXSTREAM_PARAMS");
  const std::string upstream = value_of(environment, "OPENCL_LIBSMM_SMM_PARAMS");
  read.use_tuned_parameters = parse_switch(ours.empty() ? upstream : ours).value_or(true);
  if (!ours.empty() && !parse_switch(ours)) read.parameters = anchored(ours);
  if (!parse_switch(upstream)) read.upstream_parameters = upstream;
}

struct ProcessSettings {
  ProcessSettings() {
    for (const std::string& complaint : values.complaints) warn_once(complaint);
  }
  Settings values = read_settings([](const char* name) { return std::getenv(name); });
};

}  // namespace

Settings read_settings(const Environment& environment) {
  Settings read;
  read.device = value_of(environment, "LIBXSTREAM_DEVICE");
  read.device_type = lowercase(value_of(environment, "LIBXSTREAM_DEVTYPE"));
  read.vendor = value_of(environment, "LIBXSTREAM_VENDOR");
  read.variant = lowercase(value_of(environment, "LIBXSTREAM_VARIANT"));
  read.gemm = value_of(environment, "LIBXSTREAM_GEMM");
  read.cache_folder = cache_folder(environment);
  read.data_folder = xdg_folder(environment, "XDG_DATA_HOME", ".local/share");
  read.rank = rank_of(environment);
  read_parameter_sources(environment, read);

  if (const std::string level = value_of(environment, "LIBXSTREAM_VERBOSE"); !level.empty()) {
    read.verbosity = parse_int(level).value_or(-1);
    if (read.verbosity < 0) {
      read.complaints.push_back(formatted("LIBXSTREAM_VERBOSE={} is ignored: use 0, 1, 2 or 3", level));
    }
  }
  if (const std::string profile = value_of(environment, "LIBXSTREAM_PROFILE"); !profile.empty()) {
    const std::optional<bool> printed = parse_switch(profile);
    read.print_profile = printed.value_or(false);
    if (!printed) read.profile_file = anchored(profile);
  }
  const auto size_in = [&](const char* name) {
    const std::string value = value_of(environment, name);
    const std::optional<std::size_t> bytes = parse_bytes(value);
    if (!value.empty() && !bytes)
      read.complaints.push_back(formatted("{}={} is ignored: use a size such as 512M or 2G", name, value));
    return bytes;
  };
  read.workspace = size_in("LIBXSTREAM_WORKSPACE");
  read.cache_size = size_in("LIBXSTREAM_CACHE_SIZE").value_or(read.cache_size);
  if (const std::string least = value_of(environment, "LIBXSTREAM_BLAS_MIN"); !least.empty()) {
    if (const auto value = parse_int(least); value >= 0) read.blas_min = value;
    if (!read.blas_min)
      read.complaints.push_back(formatted("LIBXSTREAM_BLAS_MIN={} is ignored: use a whole number from 0 up", least));
  }
  const auto is_on = [&](const char* name) {
    const std::string value = value_of(environment, name);
    const std::optional<bool> on = parse_switch(value);
    if (!value.empty() && !on) read.complaints.push_back(formatted("{}={} is ignored: use 0 or 1", name, value));
    return on.value_or(true);
  };
  read.launch_by_address = is_on("LIBXSTREAM_ADDRESSES");
  read.dbcsr_has_openmp = is_on("LIBXSTREAM_DBCSR_OPENMP");
  const std::string g2g = value_of(environment, "DBCSR_USE_ACC_G2G");
  read.dbcsr_wants_g2g = !g2g.empty() && parse_switch(g2g).value_or(true);
  return read;
}

const Settings& settings() { return immortal<ProcessSettings>().values; }

}  // namespace xs
