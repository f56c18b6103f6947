#include "runtime/settings.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "support/format.hpp"
#include "support/immortal.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace xs {
namespace {

std::string value_of(const Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : std::string(trimmed(found->second));
}

// Job scripts for DBCSR's own OpenCL backend, and CP2K's manual, have ACC_OPENCL_ where we have LIBXSTREAM_.
DeviceFilter ours_or_upstreams(const Environment& environment, const std::string& suffix) {
  const std::string ours = "LIBXSTREAM_" + suffix, upstreams = "ACC_OPENCL_" + suffix;
  const std::string& name = value_of(environment, ours).empty() ? upstreams : ours;
  return {name, value_of(environment, name)};
}

void name_ignored_variables(const Environment& environment, Settings& read) {
  constexpr std::array kObeyed = {"ACC_OPENCL_DEVICE", "ACC_OPENCL_DEVTYPE", "ACC_OPENCL_VENDOR", "ACC_OPENCL_VERBOSE",
                                  "OPENCL_LIBSMM_SMM_PARAMS"};
  for (const auto& [name, value] : environment) {
    const bool is_upstreams = name.starts_with("ACC_OPENCL_") || name.starts_with("OPENCL_LIBSMM_");
    if (is_upstreams && std::ranges::count(kObeyed, name) == 0)
      read.complaints.push_back(formatted("{} has no effect in this library", name));
  }
}

void read_verbosity(const Environment& environment, Settings& read) {
  const auto [variable, level] = ours_or_upstreams(environment, "VERBOSE");
  if (level.empty()) return;
  const std::optional<int> number = parse_int(level);
  // Upstream takes a negative level for the highest.
  const bool wants_all = number && *number < 0 && variable == "ACC_OPENCL_VERBOSE";
  read.verbosity = wants_all ? 3 : number.value_or(-1);
  if (read.verbosity < 0) read.complaints.push_back(formatted("{}={} is ignored: use 0, 1, 2 or 3", variable, level));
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

std::vector<std::filesystem::path> site_folders(const Environment& environment) {
  const std::string given = value_of(environment, "XDG_DATA_DIRS");
  std::istringstream list(given.empty() ? "/usr/local/share:/usr/share" : given);
  std::vector<std::filesystem::path> folders;
  for (std::string item; std::getline(list, item, ':');) {
    const std::filesystem::path folder = (std::filesystem::path(item) / "libxstream").lexically_normal();
    if (folder.is_absolute() && std::ranges::count(folders, folder) == 0) folders.push_back(folder);
  }
  return folders;
}

std::filesystem::path cache_folder(const Environment& environment) {
  const std::string chosen = value_of(environment, "LIBXSTREAM_CACHE");
  const std::optional<bool> enabled = parse_switch(chosen);
  if (enabled == false) return {};
  return chosen.empty() || enabled ? xdg_folder(environment, "XDG_CACHE_HOME", ".cache") : anchored(chosen);
}

void read_rank(const Environment& environment, Settings& read) {
  const auto number = [&](const char* name) {
    const std::optional<int> value = parse_int(value_of(environment, name));
    return value >= 0 ? value : std::nullopt;
  };
  read.rank = rank_from(number);
  read.local_rank = local_rank_from(number);
}

void read_parameter_sources(const Environment& environment, Settings& read) {
  const std::string ours = value_of(environment, "LIBXSTREAM_PARAMS");
  const std::string upstream = value_of(environment, "OPENCL_LIBSMM_SMM_PARAMS");
  read.use_tuned_parameters = parse_switch(ours.empty() ? upstream : ours).value_or(true);
  read.site_folders = site_folders(environment);
  if (!ours.empty() && !parse_switch(ours)) read.parameters = anchored(ours);
  if (!upstream.empty() && !parse_switch(upstream)) {
    read.complaints.push_back(
        formatted("OPENCL_LIBSMM_SMM_PARAMS holds parameters for another library's kernel, which are not used. To tune "
                  "the same shapes for this one, run: xstune --shapes {}",
                  upstream.find(';') == std::string::npos ? upstream : "FILE"));
  }
}

// Upstream's LIBXSTREAM_PROFILE is a level, so a number is never the name of a file.
std::optional<bool> parse_level(const std::string& text) {
  const std::optional<int> level = parse_int(text);
  return level ? *level != 0 : parse_switch(text);
}

void read_outputs(const Environment& environment, Settings& read) {
  if (const std::string profile = value_of(environment, "LIBXSTREAM_PROFILE"); !profile.empty()) {
    const std::optional<bool> printed = parse_level(profile);
    read.print_profile = printed.value_or(false);
    if (!printed) read.profile_file = anchored(profile);
  }
  const auto path_in = [&](const char* name, const char* example) -> std::filesystem::path {
    const std::string value = value_of(environment, name);
    const std::optional<bool> is_on = parse_level(value);
    if (is_on == true)
      read.complaints.push_back(formatted("{}={} is ignored: give a path, such as {}", name, value, example));
    return value.empty() || is_on ? "" : anchored(value);
  };
  read.trace_file = path_in("LIBXSTREAM_TRACE", "trace.json");
  read.record_folder = path_in("LIBXSTREAM_RECORD", "stacks");
}

Environment environment_of_process() {
  Environment all;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const std::size_t equals = text.find('='); equals != std::string_view::npos)
      all.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return all;
}

struct ProcessSettings {
  ProcessSettings() {
    for (const std::string& complaint : values.complaints) warn_once(complaint);
  }
  Settings values = read_settings(environment_of_process());
};

}  // namespace

Settings read_settings(const Environment& environment) {
  Settings read;
  read.device = ours_or_upstreams(environment, "DEVICE");
  read.device_type = ours_or_upstreams(environment, "DEVTYPE");
  read.vendor = ours_or_upstreams(environment, "VENDOR");
  read.variant = lowercase(value_of(environment, "LIBXSTREAM_VARIANT"));
  read.gemm = value_of(environment, "LIBXSTREAM_GEMM");
  read.cache_folder = cache_folder(environment);
  read.data_folder = xdg_folder(environment, "XDG_DATA_HOME", ".local/share");
  read_rank(environment, read);
  read_verbosity(environment, read);
  name_ignored_variables(environment, read);
  read_parameter_sources(environment, read);
  read_outputs(environment, read);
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
  read.compiles_in_background = is_on("LIBXSTREAM_BACKGROUND_COMPILE");
  read.dbcsr_has_openmp = is_on("LIBXSTREAM_DBCSR_OPENMP");
  const std::string g2g = value_of(environment, "DBCSR_USE_ACC_G2G");
  read.dbcsr_wants_g2g = !g2g.empty() && parse_switch(g2g).value_or(true);
  return read;
}

const Settings& settings() { return immortal<ProcessSettings>().values; }

}  // namespace xs
