#include "tuning/tuner.hpp"

#include <algorithm>
#include <limits>

namespace xs::apps {
namespace {

// Times the best so far. Noise does not explain such a gap, so a candidate that is slower gets one round only.
constexpr double kHopelessTrial = 1.25;
// Another launch of the same program is not expected to close this gap, so none is tried.
constexpr double kHopelessProgram = 1.8;
// The final is kept to this many leaders, beside the incumbent and the defaults, since its time is lost to the search.
constexpr std::size_t kChallengers = 4;
// A challenger may lose one of them. Noise alone wins six of seven once in sixteen finals.
constexpr std::size_t kFinalRounds = 7;
// A saved entry hides the parameters of later releases, which a smaller speed-up is not worth.
constexpr double kLeastSavedGain = 1.02;

// The tuning of one target.
class TuningRun {
 public:
  TuningRun(Workers& workers, Target target, const SearchSpace& search_space, Search& search,
            const Tuner::TrialListener& on_trial)
      : workers_(workers),
        target_(std::move(target)),
        search_space_(search_space),
        search_(search),
        on_trial_(on_trial) {
    target_.forced_variant = search_space.variant;
  }

  // The first worker makes the data while the others compile. Returns the programs that compiled.
  std::vector<Search::Program> compile(const std::vector<Search::Program>& programs) {
    std::vector<Request> requests;
    if (!is_prepared_) requests.push_back({Request::Kind::prepare, target_});
    const std::size_t first = requests.size();
    for (const Search::Program& program : programs)
      requests.push_back({Request::Kind::compile, target_, program.front()});
    const std::vector<Reply> replies = workers_.run_all(requests);
    if (first > 0) take_work(replies.front());
    std::vector<Search::Program> compiled;
    for (std::size_t index = 0; index < programs.size(); ++index) {
      if (replies[first + index].status == "ok") {
        compiled.push_back(programs[index]);
      } else {
        record(programs[index].front(), replies[first + index]);
      }
    }
    return compiled;
  }

  void try_out(const Search::Program& program, double deadline) {
    for (const Parameters& candidate : program) {
      const bool is_essential = candidate == search_space_.incumbent || candidate == search_space_.defaults;
      if (!is_essential && now_in_seconds() + final_seconds() > deadline) return;
      const double best = best_seconds();
      const Reply reply = ask({Request::Kind::trial, target_, candidate, kHopelessTrial * best});
      record(candidate, reply);
      if (!reply.has_time() || (best > 0 && reply.seconds > kHopelessProgram * best)) return;
    }
  }

  // An estimate of the time of decide(): each finalist has a trial, worth four rounds, and then the rounds of the
  // final.
  [[nodiscard]] double final_seconds() const {
    return (kChallengers + 2) * (kFinalRounds + 4) *
           std::max(kSecondsPerTrialRound + kSecondsPerFinalRound, best_seconds());
  }

  // The best of hundreds of timings owes part of its lead to luck, so the leaders are timed again, in turn.
  std::optional<Verdict> decide() {
    std::vector<Candidate> candidates = admit_candidates();
    for (std::size_t round = 0; round < kFinalRounds; ++round) {
      for (Candidate& candidate : candidates) {
        if (candidate.rounds.size() < round) continue;
        const Reply reply = ask({Request::Kind::time, target_, candidate.finalist.parameters});
        if (reply.has_time()) candidate.rounds.push_back(reply.seconds);
      }
    }
    std::erase_if(candidates, [](const Candidate& candidate) { return candidate.rounds.size() < kFinalRounds; });
    if (candidates.empty()) return std::nullopt;
    std::optional<Finalist> defaults;
    const Candidate* winner = &candidates.front();
    for (Candidate& candidate : candidates) {
      candidate.finalist.timing = summarize(candidate.rounds);
      if (candidate.finalist.parameters == search_space_.defaults) defaults = candidate.finalist;
      if (candidate.finalist.timing.seconds < winner->finalist.timing.seconds &&
          wins_clearly(candidate.rounds, candidates.front().rounds))
        winner = &candidate;
    }
    return Verdict{winner->finalist, defaults, work_, gain_of(*winner, candidates)};
  }

  [[nodiscard]] bool is_prepared() const { return is_prepared_; }

 private:
  struct Candidate {
    Finalist finalist;
    std::vector<double> rounds{};
  };

  [[nodiscard]] std::optional<double> gain_of(const Candidate& winner, const std::vector<Candidate>& candidates) const {
    for (const Candidate& fallback : candidates) {
      if (fallback.finalist.parameters != search_space_.fallback) continue;
      const double gain = fallback.finalist.timing.seconds / winner.finalist.timing.seconds;
      return gain >= kLeastSavedGain && wins_clearly(winner.rounds, fallback.rounds) ? gain : 1;
    }
    return std::nullopt;
  }

  // The incumbent comes first. Each is checked once more, since its trial may be from an interrupted run.
  std::vector<Candidate> admit_candidates() {
    std::vector<Parameters> names = {search_space_.incumbent, search_space_.fallback, search_space_.defaults};
    for (const Search::Result& leader : search_.best(kChallengers)) names.push_back(leader.parameters);
    std::vector<Candidate> candidates;
    for (auto name = names.begin(); name != names.end(); ++name) {
      if (std::find(names.begin(), name, *name) != name || search_.has_failed(*name)) continue;
      if (workers_.run({Request::Kind::compile, target_, *name}).status != "ok") continue;
      const Reply reply = ask({Request::Kind::trial, target_, *name, std::numeric_limits<double>::min()});
      if (reply.has_time()) candidates.push_back({{*name, {}, reply.error}});
    }
    return candidates;
  }

  [[nodiscard]] double best_seconds() const {
    const std::vector<Search::Result> leader = search_.best(1);
    return leader.empty() ? 0 : leader.front().seconds;
  }

  void take_work(const Reply& reply) {
    if (reply.status != "ok") throw std::runtime_error("cannot prepare " + target_.name() + ": " + reply.message);
    work_ = reply.work;
    is_prepared_ = true;
  }

  // A worker that replaces a lost one makes the data again, outside a trial's time limit.
  Reply ask(const Request& request) {
    if (!is_prepared_) take_work(workers_.run({Request::Kind::prepare, target_}));
    Reply reply = workers_.run(request);
    if (reply.status == "crashed" || reply.status == "timeout") is_prepared_ = false;
    return reply;
  }

  void record(const Parameters& candidate, const Reply& reply) {
    search_.record(candidate, reply.has_time() ? std::optional(reply.seconds) : std::nullopt);
    on_trial_(candidate, reply);
  }

  Workers& workers_;
  Target target_;
  const SearchSpace& search_space_;
  Search& search_;
  const Tuner::TrialListener& on_trial_;
  bool is_prepared_ = false;
  Work work_;
};

}  // namespace

std::optional<Verdict> Tuner::tune(const Target& target, const SearchSpace& search_space, Search& search,
                                   double deadline, const TrialListener& on_trial) {
  TuningRun tuning_run(workers_, target, search_space, search, on_trial);
  // Another batch starts only if it can be compiled, with a margin of a half, before the final must begin.
  for (bool is_first = true;
       is_first || now_in_seconds() + 1.5 * compile_seconds_ + tuning_run.final_seconds() < deadline;
       is_first = false) {
    const std::size_t ready = workers_.ready_count();
    const std::vector<Search::Program> programs =
        search.next(tuning_run.is_prepared() || ready <= 2 ? ready : ready - 1);
    if (programs.empty()) break;
    const double start = now_in_seconds();
    const std::vector<Search::Program> compiled = tuning_run.compile(programs);
    // The first batch also makes the data, so its time is used only for want of another.
    if (!is_first || compile_seconds_ == 0) compile_seconds_ = now_in_seconds() - start;
    for (const Search::Program& program : compiled) tuning_run.try_out(program, deadline);
  }
  return tuning_run.decide();
}

bool wins_clearly(const std::vector<double>& challenger, const std::vector<double>& incumbent) {
  constexpr double kLeastGain = 0.005;  // less is not worth changing the parameters for
  std::size_t lost = 0;
  for (std::size_t round = 0; round < challenger.size(); ++round)
    lost += challenger[round] < incumbent[round] * (1 - kLeastGain) ? 0 : 1;
  return lost <= 1;
}

}  // namespace xs::apps
