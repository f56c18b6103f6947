// xsgrid [molecules=4] [triclinic] [diffuse] [repeats=9] [VARIANT[:PARAMETERS]...]
// Checks and times collocation and integration on a box of water with that many molecules along each edge.
#include <algorithm>
#include <chrono>
#include <cstdio>

#include "cases/grid_case.hpp"
#include "cases/water_box.hpp"
#include "cli/tool.hpp"
#include "runtime/runtime.hpp"
#include "support/usage_error.hpp"

namespace xs::bench {
namespace {

using Clock = std::chrono::steady_clock;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

double median_time(int repeats, const std::function<void()>& call) {
  std::vector<double> times;
  while (std::ssize(times) < repeats) {
    const auto start = Clock::now();
    call();
    times.push_back(milliseconds_since(start));
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

// The whole call, and then its steps one after the other, without overlap.
void time_call(apps::GridCase& water, const char* name, int repeats, const std::function<void()>& call) {
  std::string line = formatted("  {:<22} {:8.2f} ms; alone:", name, median_time(repeats, call));
  std::map<std::string, double> steps;
  auto start = Clock::now();
  water.list().after_step = [&](const char* step, Stream& stream) {
    stream.synchronize();
    steps[step] += milliseconds_since(std::exchange(start, Clock::now()));
  };
  call();
  water.list().after_step = nullptr;
  for (const auto& [step, time] : steps) line += formatted(" {} {:.2f}", step, time);
  std::puts(line.c_str());
}

bool check_and_time(apps::GridCase& water, int repeats) {
  const double first = median_time(1, [&] { water.run(); });
  const apps::Check check = water.check();
  std::puts(formatted("{} ({}): first calls {:.0f} ms, error {:.1e}, {}", check.choices.at(0).variant,
                      describe(check.choices.at(0).parameters), first, check.error, check.is_right ? "ok" : "WRONG")
                .c_str());
  time_call(water, "collocate", repeats, [&] { water.collocate(); });
  time_call(water, "integrate", repeats, [&] { water.integrate(); });
  time_call(water, "integrate with forces", repeats, [&] { water.integrate(false, true); });
  time_call(water, "integrate with virial", repeats, [&] { water.integrate(false, true, true); });
  time_call(water, "collocate tau", repeats, [&] { water.collocate(grid::kTau); });
  time_call(water, "integrate tau", repeats, [&] { water.integrate(true); });
  return check.is_right;
}

struct Options {
  apps::WaterBox box;
  int repeats = 9;
  std::vector<Preference> preferences;
};

Options read_options(std::span<char*> arguments) {
  Options options;
  for (const std::string argument : arguments) {
    const std::string variant = argument.substr(0, argument.find(':'));
    if (argument == "triclinic") {
      options.box.is_triclinic = true;
    } else if (argument == "diffuse") {
      options.box.is_diffuse = true;
    } else if (argument.starts_with("molecules=")) {
      options.box.molecules_along_edge = parse_parameter_list(argument).at("molecules");
    } else if (argument.starts_with("repeats=")) {
      options.repeats = parse_parameter_list(argument).at("repeats");
    } else if (find_variant<grid::Gaussians>(variant) == nullptr) {
      refuse("'{}' is none of molecules=N, triclinic, diffuse, repeats=N and VARIANT[:PARAMETERS]", argument);
    } else {
      options.preferences.push_back(Preference::only(variant));
      if (variant != argument)
        options.preferences.back().parameters = parse_parameter_list(argument.substr(variant.size() + 1));
    }
  }
  const int edge = options.box.molecules_along_edge;
  if (edge < 1 || edge > 12) refuse("molecules={} is outside 1 to 12", edge);
  if (options.repeats < 1) refuse("repeats={} is below 1", options.repeats);
  if (options.preferences.empty()) options.preferences.emplace_back();
  return options;
}

// Parameters that are left out take their defaults.
Preference complete(Preference preference, const DeviceInfo& device) {
  if (!preference.parameters) return preference;
  const auto& variant = *find_variant<grid::Gaussians>(preference.variant);
  preference.parameters = completed(*preference.parameters, variant.defaults(device, {}));
  if (const std::string fault = violation(variant.space(device, {}), *preference.parameters); !fault.empty())
    refuse("{}: {}", preference.variant, fault);
  return preference;
}

apps::Exit run(const Options& options) {
  Device& device = runtime().active_device();
  const ScopedStream stream(device, "bench");
  apps::GridCase water(*stream, apps::water_box(options.box), "water", 200);
  const double listing = median_time(3, [&] {
    grid::validate(water.tasks());
    const grid::TaskList list(device, water.tasks());
  });
  std::puts(
      formatted("{}: {} atoms, {} tasks, {:.0f} MB of grids and blocks, {:.0f} MB on the device, {:.0f} ms a list",
                device.info().name, water.tasks().natoms, water.tasks().ntasks, 0.5e-6 * water.work().bytes,
                1e-6 * static_cast<double>(water.list().device_bytes()), listing)
          .c_str());
  bool all_right = true;
  for (const Preference& preference : options.preferences) {
    water.prefer(complete(preference, device.info()));
    all_right = check_and_time(water, options.repeats) && all_right;
    std::fflush(stdout);
  }
  return all_right ? apps::Exit::done : apps::Exit::failed;
}

}  // namespace
}  // namespace xs::bench

int main(int argc, char** argv) {
  return xs::apps::run_tool("xsgrid", [&] { return xs::bench::run(xs::bench::read_options({argv + 1, argv + argc})); });
}
