// xstune offload: finds, for each routine and type, the size from which the device beats the host's own library.
#include "xstune/commands.hpp"

#ifdef XS_HAS_LAYERS

#include <dlfcn.h>

#include <algorithm>

#include "cases/gemm_case.hpp"
#include "cases/offload_race.hpp"
#include "cli/report.hpp"
#include "io/text_lines.hpp"
#include "results/recorder.hpp"
#include "results/winners_folder.hpp"
#include "support/cores.hpp"
#include "support/usage_error.hpp"
#include "tuning/tuned_files.hpp"

namespace xs::apps {
namespace {

using dense::Crossover;

constexpr const char* kOffloadExamples = R"(  xstune offload
  xstune offload gemm eigenvectors --type d --library libmkl_rt.so.2
)";

struct Finding {
  int order = dense::kNever;
  Race race;  // at that order, or else at the last that was tried
  // False if the device lost, but only at orders below the default threshold.
  bool is_conclusive = false;
};

// Climbs until the device has won twice in a row, by more than a timing's noise.
Finding find_crossover(const std::function<Race(int order)>& race_at, int largest, int default_order) {
  constexpr double kWorthwhile = 0.9, kLongestCall = 2;
  Finding found;
  for (const int order : {128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096, 6144, 8192}) {
    if (order > largest) break;
    const Race race = race_at(order);
    const double host = race.host.timing.seconds, device = race.device.timing.seconds;
    const bool wins = device < kWorthwhile * host;
    if (wins && found.order != dense::kNever) break;
    const bool is_long = std::max(host, device) > kLongestCall;
    found = {wins ? order : dense::kNever, race, wins || is_long || order >= default_order};
    if (is_long) break;
  }
  return found;
}

std::vector<Crossover> crossovers_of(const std::vector<std::string>& routines, const std::vector<std::string>& letters,
                                     const DeviceInfo& device) {
  const std::vector<std::string> all(dense::kOffloaded.begin(), dense::kOffloaded.end());
  std::vector<ElementType> types;
  for (const std::string& letter : letters) {
    const std::optional<ElementType> type = parse_type(lowercase(letter));
    if (!type) refuse("--type takes s, d, c or z, not '{}'", excerpt(letter));
    require_usable(device, types.emplace_back(*type));
  }
  for (const ElementType type : kElementTypes) {
    if (letters.empty() && unsupported_type_reason(device, type).empty()) types.push_back(type);
  }
  std::vector<Crossover> crossovers;
  for (const std::string& word : routines.empty() ? all : routines) {
    const std::string routine = lowercase(word);
    if (std::ranges::count(all, routine) == 0)
      refuse("there is no routine '{}'; there are {}", excerpt(word), joined(all, ", "));
    for (const ElementType type : types) {
      if (is_complex(type) || !routine.starts_with("he")) crossovers.push_back({routine, type, usable_cores()});
    }
  }
  if (crossovers.empty()) refuse("{} is for the complex types, c and z", routines.front());
  return crossovers;
}

Record row_of(const Crossover& crossover, const Finding& found) {
  const Value without_a_win(found.is_conclusive ? "never" : "unchanged");
  return {{"routine", "routine", crossover.routine},
          {"type", "type", std::string(name_of(crossover.type))},
          {"cores", "cores", long{crossover.cores}},
          {"from_order", "offload from", found.order == dense::kNever ? without_a_win : Value(long{found.order})},
          {"default_order", "default", long{cautious_order(crossover)}},
          {"size", "at size", found.race.host.size},
          {"host_milliseconds", "host/ms", 1e3 * found.race.host.timing.seconds, "{:.3g}"},
          {"device_milliseconds", "device/ms", 1e3 * found.race.device.timing.seconds, "{:.3g}"}};
}

}  // namespace

Exit offload_command(int argc, char** argv) {
  CommandLine command_line("xstune offload", "Measures from which size the preloaded BLAS and LAPACK pay.",
                           kOffloadExamples);
  std::vector<std::string> routines, letters;
  std::string file = "liblapack.so.3";
  int largest = 8192;
  CommonOptions common;
  command_line.option("routines", "ROUTINE", routines,
                      "Of these (default all): " + joined({dense::kOffloaded.begin(), dense::kOffloaded.end()}, ", "));
  command_line.repeatable("--type", "s|d|c|z", letters, "The element types (default all)");
  command_line.option("--library", "FILE", file, "The BLAS and LAPACK that your programs use (default liblapack.so.3)");
  command_line.option("--largest", largest, "The largest order to try (default 8192)");
  InstallOptions saving;
  saving.add_to(command_line, "Measure and record, but save no parameters");
  common.add_to(command_line, family_named(blas::Gemm::kName).variants);
  if (!command_line.parse(argc, argv)) return Exit::done;
  if (!common.variant.empty()) refuse("the preloaded library has no --variant; set LIBXSTREAM_VARIANT for both");
  if (largest < dense::kSmallestCrossover) refuse("--largest must be {} or more", dense::kSmallestCrossover);

  const HostLibrary library(file);
  // The host's LAPACK would hand its products to the device, and seem faster or slower than it is.
  if (::dlopen("libxstream_blas.so.0", RTLD_LAZY | RTLD_NOLOAD) != nullptr)
    refuse("the host's library cannot be timed alone under libxstream_blas.so; unset LD_PRELOAD");
  Device& device = common.open_device();
  const std::vector<Crossover> crossovers = crossovers_of(routines, letters, device.info());
  for (const Crossover& one : crossovers) {
    if (library.find(one.type, host_routine_of(one)) == nullptr)
      refuse("{} has no {}{}; name the routines to measure", file, name_of(one.type), host_routine_of(one));
  }
  const std::filesystem::path folder = saving.folder();
  dense::Offload offload(device);
  Report report("xstune");
  report.add_device(device.info());
  Section& table = report.add({"crossovers", ""});
  Recorder recorder(common, device.info());
  for (const ProgressBar bar; const Crossover& crossover : crossovers) {
    const auto race_at = [&](int order) {
      const std::string name = formatted("{} {} {}", name_of(crossover.type), crossover.routine, order);
      bar.show(static_cast<double>(table.records.size()) / static_cast<double>(crossovers.size()), name);
      const Race result = race(offload, library, crossover, order);
      recorder.add(result.host), recorder.add(result.device);
      if (!result.device.is_right) throw std::runtime_error(name + ": the results of the host and the device differ");
      return result;
    };
    // An eigenproblem takes twice the three matrices of a product.
    const double fitting = std::sqrt(room_for_a_matrix(device.info()) / 2 / size_of(crossover.type));
    const Finding found =
        find_crossover(race_at, std::min(largest, static_cast<int>(fitting)), cautious_order(crossover));
    table.records.push_back(row_of(crossover, found));
    ParameterEntry entry = crossover_entry(device.info().name, crossover, found.order);
    entry.tuned_at = timestamp();
    // At once, so that an interrupted run keeps what it has found.
    if (!saving.is_dry_run && found.is_conclusive) install({entry}, folder);
  }
  report.print(common.json);
  return recorder.finish(Exit::done);
}

}  // namespace xs::apps

#endif
