#include <algorithm>
#include <limits>

#include "results/winners_folder.hpp"
#include "runtime/runtime.hpp"
#include "smm/stacks.hpp"
#include "support/cores.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"
#include "xstune/campaign.hpp"
#include "xstune/commands.hpp"
#include "xstune/targets.hpp"

namespace xs::apps {
namespace {

constexpr const char* kDescription =
    "Tunes kernels for this device. Programs use the winners from their next start on.";

constexpr const char* kExamples = R"(  LIBXSTREAM_PROFILE=run.json ./my_dbcsr_program
  xstune --profile run.json --budget 60s
  xstune 23x23x23 5x13x13 mixed
  xstune --triplets "5 13, 23" --per-shape 2s
  xstune --blocks 5,13,23 --dry-run
  mpirun -n 4 xstune --set 0
)";

struct TuneOptions {
  void add_to(CommandLine& command_line) {
    command_line.duration("--budget", budget, "The time for everything, such as 60s or 5m");
    command_line.duration("--per-shape", per_shape,
                          formatted("Without --budget: the time for each shape (default {}s)", per_shape));
    command_line.flag("--exhaustive", exhaustive, "Try every promising program, whatever it takes");
    command_line.duration("--time-limit", time_limit, "After this a candidate counts as hung (default 10s)");
    command_line.option("--workers", workers, "Processes that compile (default: one for each core)");
    command_line.flag("--save-all", saves_all,
                      "Also save winners that gain nothing, which pins them against later releases");
    install.add_to(command_line, "Tune and record, but save no parameters");
  }

  double budget = 0, per_shape = 5, time_limit = 10;  // in seconds
  bool exhaustive = false, saves_all = false;
  int workers = 0;
  InstallOptions install;
};

// Each worker has a context on the device, so there is at most one for every 2 GiB of its memory.
int default_workers(const DeviceInfo& device) {
  return std::clamp(static_cast<int>(device.memory >> 31U), 1, usable_cores());
}

CampaignPlan plan_of(std::vector<Target> targets, const TuneOptions& options, const CommonOptions& common,
                     double started_at) {
  if (const auto& rank = settings().rank) targets = share_of(targets, *rank);
  for (Target& target : targets) target.forced_variant = common.forced_variant();
  const double budget = options.budget > 0 ? options.budget : options.per_shape * static_cast<double>(targets.size());
  return {targets,
          options.exhaustive ? std::numeric_limits<double>::infinity() : budget,
          started_at,
          options.install.folder(),
          options.budget == 0,
          options.saves_all,
          !options.install.is_dry_run && options.install.to.empty()};
}

Exit tune(const std::vector<Target>& targets, const TuneOptions& options, const CommonOptions& common,
          double started_at) {
  constexpr int kMaxWorkers = 256;
  if (options.workers > kMaxWorkers) refuse("{} workers are above the limit of {}", options.workers, kMaxWorkers);
  const CampaignPlan plan = plan_of(targets, options, common, started_at);
  const std::size_t index = common.device_index();
  const DeviceInfo& device = runtime().inventory().devices[index];
  for (const Target& target : plan.targets) {
    tuning_of(target).check_target(device, target);
    const ElementType type = parse_type(target.type).value();
    require_usable(device, type);
    family_named(target.family).require_variant(target.forced_variant, device, type);
  }
  if (!settings().use_tuned_parameters)
    say("LIBXSTREAM_PARAMS=0 is set: programs will ignore the winners until it is unset");

  catch_interrupts();
  const int count = plan.targets.empty() ? 0 : options.workers > 0 ? options.workers : default_workers(device);
  Workers workers({std::filesystem::read_symlink("/proc/self/exe"), "--worker", std::to_string(index), device.name},
                  count, options.time_limit);
  Recorder recorder(common, device, plan.job(device));
  Report report("xstune");
  report.add_device(device);
  Section& results = report.add({"results", ""});
  bool all_won = false;
  Campaign campaign(plan, device, workers, recorder);
  try {
    all_won = campaign.run(results);
  } catch (const std::exception&) {
    if (!results.records.empty()) report.print(common.json);
    throw;
  }
  report.print(common.json);
  if (campaign.saved_count() > 0) say("the winners are in " + plan.parameter_folder.string());
  if (options.install.is_dry_run) say("this was a dry run, and no parameters are saved");
  return recorder.finish(all_won ? Exit::done : Exit::failed);
}

}  // namespace

Exit tune_command(int argc, char** argv) {
  const double started_at = now_in_seconds();
  CommandLine command_line("xstune", kDescription, kExamples);
  StackOptions stacks;
  std::vector<std::string> profiles;
  TuneOptions options;
  CommonOptions common;
  stacks.add_to(command_line, "Shapes, or 'mixed' for the kernels of mixed stacks");
  command_line.option("--profile", "FILE", profiles, "Usage profiles; the budget goes where their time went");
  options.add_to(command_line);
  common.add_to(command_line, family_named(smm::Stacks::kName).variants);
  for (const Command& command : commands()) command_line.subcommand(command.name, command.summary, command.run);
  if (!command_line.parse(argc, argv)) return Exit::done;
  return tune(read_targets(stacks, profiles, common.forced_variant()), options, common, started_at);
}

Exit family_command(const Family& family, int argc, char** argv) {
  const double started_at = now_in_seconds();
  const std::string name = "xstune " + family.name;
  const std::vector<std::string>& usual = family.tuning->usual_problems;
  CommandLine command_line(name, formatted("Tunes {}.", family.tuning->subject),
                           formatted("  {0}\n  {0} {1} --type s --type d --budget 2m\n", name, usual.front()));
  std::vector<std::string> problems, types;
  TuneOptions options;
  options.per_shape = 20;  // more than a shape of stacks gets, since a family has few problems
  CommonOptions common;
  command_line.option("problem", "PROBLEM", problems, formatted("The problems (default: {})", joined(usual, ", ")));
  command_line.repeatable("--type", "s|d|c|z", types, "The element types (default d)");
  options.add_to(command_line);
  common.add_to(command_line, family.variants);
  if (!command_line.parse(argc, argv)) return Exit::done;
  return tune(targets_of(family, problems, types), options, common, started_at);
}

Exit worker_command(int argc, char** argv) {
  if (argc != 3) refuse("--worker is for xstune's own use");
  if (!die_with_tuner()) return Exit::done;
  CommonOptions common;
  common.device = argv[1];
  Device& device = common.open_device();
  if (device.info().name != argv[2]) refuse("a worker finds {} in the place of {}", device.info().name, argv[2]);
  serve(device);
  return Exit::done;
}

}  // namespace xs::apps
