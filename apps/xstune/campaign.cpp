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

// The runs of this job since the last one that came to its end.
constexpr const char* kInterruptedRuns =
    "(SELECT id FROM runs WHERE job = ?1 AND id > (SELECT coalesce(max(id), 0) FROM runs WHERE job = ?1 AND "
    "finished_at IS NOT NULL))";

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

Campaign::Campaign(CampaignPlan plan, const DeviceInfo& device, Family family, Workers& workers, Recorder& recorder)
    : plan_(std::move(plan)),
      device_(device),
      family_(std::move(family)),
      workers_(workers),
      tuner_(workers),
      recorder_(recorder),
      end_(plan_.started_at + plan_.budget_seconds) {
  recall_interrupted_runs();
}

void Campaign::recall_interrupted_runs() {
  const Row job = {plan_.job(device_)};
  Store history = recorder_.history();
  const auto select = [&](const char* columns, const char* table, const char* rest = "") {
    return history.select(formatted("SELECT {} FROM {} WHERE run IN {} {}", columns, table, kInterruptedRuns, rest),
                          job);
  };
  for (const Row& row : select("type || ' ' || problem", "winners")) finished_.insert(string_of(row[0]));
  const std::vector<Row> trials = select("type || ' ' || problem, parameters, seconds", "trials");
  for (const Row& row : trials) earlier_trials_[string_of(row[0])].push_back(row);
  for (const Row& row : select("max(elapsed)", "trials", "GROUP BY run")) end_ -= number_of(row[0]);
  if (!trials.empty())
    say(formatted("resuming after {} trials, with {} of {} problems done", trials.size(), finished_.size(),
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
                             // Time that a target leaves over goes to the later ones.
    const double share = std::max(seconds_left() * target.weight / std::max(weight_left, target.weight),
                                  tuner_.shortest_useful_seconds());
    weight_left -= target.weight;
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
  const SearchSpace search_space = family_.describe(device_, target);
  Search search(search_space);
  for (const Row& row : earlier_trials_[target.name()]) {
    search.record(parse_parameter_list(string_of(row[1])),
                  number_of(row[2]) > 0 ? std::optional(number_of(row[2])) : std::nullopt);
  }
  const auto time_left = [&] {
    return std::isfinite(end_) ? formatted(", {:.0f} s left", std::max(0.0, seconds_left())) : "";
  };
  const auto on_trial = [&](const Parameters& parameters, const Reply& reply) {
    const double elapsed = now_in_seconds() - plan_.started_at;
    recorder_.add_row(
        "trials", {target.family, target.type, target.problem, search_space.variant, describe(parameters), reply.status,
                   reply.has_time() ? Value(reply.seconds) : Value(), reply.message, elapsed});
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
      say(
          formatted("the winners cannot be saved ({}); set XDG_DATA_HOME to a folder that you can write, then `xstune "
                    "merge DB` installs them",
                    error.what()));
  }
  const auto measure = [&](const Finalist& finalist, const char* origin) {
    recorder_.add({target.family, target.type, target.problem, verdict.work.size, variant,
                   describe(finalist.parameters), origin, finalist.timing, verdict.work.flops, verdict.work.bytes,
                   finalist.error});
  };
  if (verdict.defaults) measure(*verdict.defaults, "default");
  measure(verdict.winner, "tuned");
  recorder_.add_row(
      "winners",
      {target.family, target.type, target.problem, variant, describe(entry.parameters), verdict.winner.timing.seconds,
       verdict.defaults ? Value(verdict.defaults->timing.seconds) : Value(), verdict.work.flops, entry.tuned_at});
}

}  // namespace xs::apps
