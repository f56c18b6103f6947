#include "xstune/campaign.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "io/text_lines.hpp"
#include "results/case_key.hpp"
#include "runtime/batch_job.hpp"
#include "select/parameter_sources.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "tuning/tuned_files.hpp"

namespace xs::apps {
namespace {

Record row_of(const Target& target, const std::string& variant, std::size_t trials, const Verdict& verdict,
              const std::string& outcome) {
  const double seconds = verdict.winner.timing.seconds;
  const auto rate = [&](double time) { return 1e-9 * verdict.work.flops / time; };
  return {
      {"family", "", target.family},
      {"case", "case", target.problem},
      {"type", "type", target.type},
      {"trials", "trials", static_cast<long>(trials)},
      {"default_gflops", "default GFLOP/s", verdict.defaults ? Value(rate(verdict.defaults->timing.seconds)) : Value(),
       "{:.1f}"},
      {"tuned_gflops", "tuned GFLOP/s", rate(seconds), "{:.1f}"},
      {"speedup", "gain", verdict.defaults ? Value(verdict.defaults->timing.seconds / seconds) : Value(), "{:.2f}x"},
      {"confirmed_gain", "", verdict.gain ? Value(*verdict.gain) : Value()},
      {"outcome", "outcome", outcome},
      {"error", "error", verdict.winner.error, "{:.0e}"},
      {"variant", "variant", variant},
      {"parameters", "parameters", describe(verdict.winner.parameters)}};
}

// Fills in the fallback, and returns the parameters of the user's own entry if that is the incumbent. The files are
// read anew, since the winners for earlier targets and devices count too.
std::optional<Parameters> find_fallback(SearchSpace& space, const DeviceInfo& device, Target target) {
  const auto choose = tuning_of(target).choose;
  target.forced_variant = space.variant;
  std::vector<ParameterSource> sources = read_installed_parameters();
  const Parameters installed = choose(device, target, sources).parameters;
  if (settings().use_tuned_parameters && settings().parameters.empty()) space.incumbent = installed;
  ParameterEntries others = sources.front().entries();
  const std::size_t own = std::erase_if(others, [&](const ParameterEntry& entry) {
    return entry.key() == std::tie(device.name, target.family, target.type, target.problem, space.variant);
  });
  sources.front() = {sources.front().origin(), std::move(others)};
  space.fallback = choose(device, target, sources).parameters;
  return own > 0 && installed == space.incumbent ? std::optional(installed) : std::nullopt;
}

}  // namespace

std::string CampaignPlan::job(const DeviceInfo& device) const {
  std::string text = formatted("{} {} {} {}", libxstream_version(), device.name, device.driver, budget_seconds);
  for (const Target& target : targets) text += encode(Request{.target = target});
  // A dry run has saved nothing, so a real one must not skip what it has finished.
  if (!is_for_user) text += " to " + parameter_folder.string();
  // The tasks of an array run side by side, and must not take each other for interrupted.
  return fingerprint(text + batch_job().task);
}

Campaign::Campaign(CampaignPlan plan, const DeviceInfo& device, Workers& workers, Recorder& recorder)
    : plan_(std::move(plan)),
      device_(device),
      workers_(workers),
      tuner_(workers),
      recorder_(recorder),
      end_(plan_.started_at + plan_.budget_seconds) {
  recall_interrupted_runs();
}

void Campaign::recall_interrupted_runs() {
  const InterruptedWork work = recorder_.history().interrupted_work(plan_.job(device_));
  for (const WinnerRow& winner : work.winners) finished_.insert(winner.type + ' ' + winner.problem);
  for (const TrialRow& trial : work.trials) earlier_trials_[trial.type + ' ' + trial.problem].push_back(trial);
  end_ -= work.seconds;
  if (!work.trials.empty())
    say(formatted("resuming after {} trials, with {} of {} problems done", work.trials.size(), finished_.size(),
                  plan_.targets.size()));
}

bool Campaign::run(Section& results) {
  std::vector<Target> targets = plan_.targets;
  std::erase_if(targets, [&](const Target& target) { return finished_.contains(target.name()); });
  double weight_left =
      std::accumulate(targets.begin(), targets.end(), 0.0, [](double sum, const Target& t) { return sum + t.weight; });
  bool all_won = true;
  std::size_t skipped = 0;
  for (const Target& target : targets) {
    workers_.ready_count();  // their start is charged to the whole budget, not to the first target
    // The share is of the time that is left, so what one target saves goes to the later ones.
    const double share = std::max(seconds_left() * target.weight / std::max(weight_left, target.weight),
                                  tuner_.shortest_useful_seconds());
    weight_left -= target.weight;
    // The first target and an interrupted one are always tuned. Others need time for a batch of compilations.
    const bool is_owed = plan_.owes_every_target || (&target == targets.data() && finished_.empty()) ||
                         earlier_trials_.contains(target.name());
    if (!is_owed && seconds_left() <= tuner_.shortest_useful_seconds() / 3) {
      ++skipped;
      continue;
    }
    all_won &= tune(target, now_in_seconds() + std::min(share, seconds_left()), results);
  }
  if (skipped > 0)
    say(formatted("the budget ran out before the last {} of {} problems; they keep their parameters", skipped,
                  plan_.targets.size()));
  return all_won && all_installed_;
}

bool Campaign::tune(const Target& target, double deadline, Section& results) {
  SearchSpace search_space = tuning_of(target).search_space(device_, target);
  const std::optional<Parameters> own = find_fallback(search_space, device_, target);
  Search search(search_space);
  for (const TrialRow& trial : earlier_trials_[target.name()])
    search.record(parse_parameter_list(trial.parameters), trial.seconds);
  const auto time_left = [&] {
    return std::isfinite(end_) ? formatted(", {:.0f} s left", std::max(0.0, seconds_left())) : "";
  };
  const auto on_trial = [&](const Parameters& parameters, const Reply& reply) {
    const double elapsed = now_in_seconds() - plan_.started_at;
    recorder_.add_trial({target.family, target.type, target.problem, search_space.variant, describe(parameters),
                         reply.status, reply.has_time() ? std::optional(reply.seconds) : std::nullopt, reply.message,
                         elapsed});
    if (!reply.has_time())
      say(formatted("{} with {}: {}: {}", target.name(), describe(parameters), reply.status, excerpt(reply.message)));
    for (const Search::Result& best : search.best(1)) {
      bar_.show(elapsed / (end_ - plan_.started_at), formatted("{}: best {:.1f} us of {}{}", target.name(),
                                                               1e6 * best.seconds, search.trials(), time_left()));
    }
  };

  const std::optional<Verdict> verdict = tuner_.tune(target, search_space, search, deadline, on_trial);
  if (!verdict) {
    say(formatted("{}: no candidate gave a right result", target.name()));
    return false;
  }
  say(formatted("{}: best {:.1f} us of {} trials{}", target.name(), 1e6 * verdict->winner.timing.seconds,
                search.trials(), time_left()));
  const ParameterEntry entry{device_.name,   target.family,        target.type,
                             target.problem, search_space.variant, verdict->winner.parameters,
                             timestamp()};
  const bool is_unbeaten = own == entry.parameters && own != search_space.fallback;
  // The parameters are saved first: once the store has a winner, a resumed run skips its target.
  const std::string outcome = save(entry, *verdict,
                                   !own          ? OwnEntry::absent
                                   : is_unbeaten ? OwnEntry::unbeaten
                                                 : OwnEntry::useless);
  record(target, entry, *verdict);
  results.records.push_back(row_of(target, search_space.variant, search.trials(), *verdict, outcome));
  return true;
}

// Returns what became of the winner.
std::string Campaign::save(const ParameterEntry& entry, const Verdict& verdict, OwnEntry own) {
  const std::filesystem::path& folder = plan_.parameter_folder;
  const bool is_wanted = verdict.is_gain() || plan_.saves_without_gain;
  if (folder.empty()) return is_wanted ? "would be saved" : "no gain";
  try {
    if (is_wanted) {
      install({entry}, folder);
      ++saved_count_;
      return "saved";
    }
    if (own == OwnEntry::absent || folder != tuned_folder()) return "no gain";
    if (own == OwnEntry::unbeaten) return "yours is kept";
    uninstall([&](const ParameterEntry& old) { return old.key() == entry.key(); }, folder);
    return "yours is removed";
  } catch (const std::runtime_error& error) {
    if (std::exchange(all_installed_, false))
      say(formatted("the winners cannot be saved ({}){}", error.what(),
                    recorder_.is_recording() && plan_.is_for_user
                        ? "; `xstune merge DB` installs them from the results database"
                        : ""));
    return "cannot be saved";
  }
}

void Campaign::record(const Target& target, const ParameterEntry& entry, const Verdict& verdict) {
  const std::string workload = target.stack_file.empty() ? workload_of_c_runs(target.c_run_length)
                                                         : std::filesystem::path(target.stack_file).filename().string();
  const auto measure = [&](const Finalist& finalist, const char* origin) {
    recorder_.add({entry.family, entry.type, with_workload(entry.problem, workload), verdict.work.size, entry.variant,
                   describe(finalist.parameters), origin, finalist.timing, verdict.work.flops, verdict.work.bytes,
                   finalist.error});
  };
  if (verdict.defaults) measure(*verdict.defaults, "default");
  measure(verdict.winner, "tuned");
  recorder_.add_winner({entry.family, entry.type, entry.problem, entry.variant, describe(entry.parameters),
                        verdict.winner.timing.seconds,
                        verdict.defaults ? std::optional(verdict.defaults->timing.seconds) : std::nullopt,
                        verdict.work.flops, entry.tuned_at, verdict.gain,
                        plan_.is_for_user && (verdict.is_gain() || plan_.saves_without_gain)});
}

}  // namespace xs::apps
