#include "xstune/campaign.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "io/text_lines.hpp"
#include "runtime/batch_job.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "tuning/tuned_files.hpp"

namespace xs::apps {
namespace {

Record row_of(const Target& target, const std::string& variant, std::size_t trials, const Verdict& verdict) {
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
      {"error", "error", verdict.winner.error, "{:.0e}"},
      {"variant", "variant", variant},
      {"parameters", "parameters", describe(verdict.winner.parameters)}};
}

}  // namespace

std::string CampaignPlan::job(const DeviceInfo& device) const {
  std::string text = formatted("{} {} {} {}", libxstream_version(), device.name, device.driver, budget_seconds);
  for (const Target& target : targets) text += encode(Request{.target = target});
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
  const SearchSpace search_space = tuning_of(target).search_space(device_, target);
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
  results.records.push_back(row_of(target, search_space.variant, search.trials(), *verdict));
  say(formatted("{}: best {:.1f} us of {} trials{}", target.name(), 1e6 * verdict->winner.timing.seconds,
                search.trials(), time_left()));
  save_best(target, search_space.variant, *verdict);
  return true;
}

// The parameters are saved first: once the store has a winner, a resumed run skips its target.
void Campaign::save_best(const Target& target, const std::string& variant, const Verdict& verdict) {
  const ParameterEntry entry{
      device_.name, target.family, target.type, target.problem, variant, verdict.winner.parameters, timestamp()};
  try {
    install({entry}, plan_.parameter_folder);
  } catch (const std::runtime_error& error) {
    if (std::exchange(all_installed_, false))
      say(formatted("the winners cannot be saved ({}){}", error.what(),
                    recorder_.is_recording() ? "; `xstune merge DB` installs them from the results database" : ""));
  }
  const auto measure = [&](const Finalist& finalist, const char* origin) {
    recorder_.add({target.family, target.type, target.problem, verdict.work.size, variant,
                   describe(finalist.parameters), origin, finalist.timing, verdict.work.flops, verdict.work.bytes,
                   finalist.error});
  };
  if (verdict.defaults) measure(*verdict.defaults, "default");
  measure(verdict.winner, "tuned");
  recorder_.add_winner({target.family, target.type, target.problem, variant, describe(entry.parameters),
                        verdict.winner.timing.seconds,
                        verdict.defaults ? std::optional(verdict.defaults->timing.seconds) : std::nullopt,
                        verdict.work.flops, entry.tuned_at});
}

}  // namespace xs::apps
