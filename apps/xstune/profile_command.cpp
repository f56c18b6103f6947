#include "xstune/profile_command.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <span>

#include "results/recorder.hpp"
#include "runtime/profile/profile_report.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"
#include "xstune/explanation.hpp"

namespace xs::apps {
namespace {

bool begins_like_a_profile(const char* path) {
  std::array<char, 64> start{};
  if (std::error_code absent; std::filesystem::is_regular_file(path, absent))
    std::ifstream(path).read(start.data(), start.size());
  return std::string_view(start.data(), start.size()).find(kProfileFormat) != std::string_view::npos;
}

// The best that xssmm and others have recorded, so that the report needs no device.
double recorded_peak(Store& store, const std::string& device, const std::string& type) {
  const std::vector<Row> rows = store.select(
      "SELECT max(flops / seconds) FROM measurements JOIN runs ON runs.id = run "
      "WHERE routine = 'limit' AND problem = 'peak' AND device = ? AND type = ?",
      {device, std::string(type == "s" || type == "c" ? "s" : "d")});
  const double* peak = std::get_if<double>(&rows.at(0).at(0));
  return peak != nullptr ? *peak : 0;
}

}  // namespace

bool names_a_profile(int argc, char** argv) {
  return std::ranges::any_of(std::span(argv + 1, argv + argc), [](const char* argument) {
    const std::string word = lowercase(argument);
    return word.starts_with("--profile") || word.ends_with(".json") || word.ends_with(".json.gz") ||
           begins_like_a_profile(argument);
  });
}

Exit profile_command(int argc, char** argv) {
  CommandLine command_line("xstune report",
                           "Says where a job's time went, how busy the device was, and what tuning could gain at most.",
                           "  LIBXSTREAM_PROFILE=run.json ./my_program\n  xstune report run.json\n");
  std::vector<std::string> files, named;
  int rows = 0;
  CommonOptions common;
  command_line.option("file", "FILE", files, "Usage profiles. The files of a job's ranks add up");
  command_line.option("--profile", "FILE", named, "The same, whatever the files are called");
  command_line.option("--rows", rows, "The rows of each table (default 12, and all with --json)");
  common.add_store_options_to(command_line);
  if (!command_line.parse(argc, argv)) return Exit::done;
  files.insert(files.end(), named.begin(), named.end());
  if (files.empty()) refuse("name a profile, such as the file of LIBXSTREAM_PROFILE=run.json");
  for (const std::string& file : files) {
    if (lowercase(file).ends_with(".html")) refuse("{}: a profile is explained on stdout, not in a page", file);
  }

  const JobProfile profile = read_job_profile(files);
  Store store = open_store(common);
  std::map<std::pair<std::string, std::string>, double> peaks;
  const auto peak_of = [&](const std::string& device, const std::string& type) {
    const auto [found, is_new] = peaks.try_emplace({device, type});
    return is_new ? found->second = recorded_peak(store, device, type) : found->second;
  };
  Report report("xstune");
  explain(profile, peak_of, rows > 0 ? static_cast<std::size_t>(rows) : common.json ? SIZE_MAX : 12, report);
  report.print(common.json);
  return Exit::done;
}

}  // namespace xs::apps
