#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cli/report.hpp"
#include "results/recorder.hpp"
#include "tuning/tuner.hpp"

namespace xs::apps {

struct CampaignPlan {
  std::vector<Target> targets;
  double budget_seconds = 0;               // infinite for an exhaustive search
  double started_at = 0;                   // on the clock of now_in_seconds()
  std::filesystem::path parameter_folder;  // empty for a dry run
  bool owes_every_target = false;          // if not, those that the budget does not reach are skipped
  bool saves_without_gain = false;
  bool is_for_user = true;  // neither --dry-run nor --to, whose winners a merge must not install either

  // A fingerprint of the command, the device and the release, by which an interrupted run is found again.
  [[nodiscard]] std::string job(const DeviceInfo& device) const;
};

// Shares a budget among targets, records every trial, installs the winners that gain, and resumes an interrupted run.
class Campaign {
 public:
  Campaign(CampaignPlan plan, const DeviceInfo& device, Workers& workers, Recorder& recorder);

  // Adds a row for each target. Returns whether all that were tried have a winner, and all gains could be saved.
  bool run(Section& results);
  [[nodiscard]] long saved_count() const { return saved_count_; }

 private:
  // How the user's earlier entry for a target has fared.
  enum class OwnEntry { absent, unbeaten, useless };

  void recall_interrupted_runs();
  bool tune(const Target& target, double deadline, Section& results);
  std::string save(const ParameterEntry& entry, const Verdict& verdict, OwnEntry own);
  void record(const Target& target, const ParameterEntry& entry, const Verdict& verdict);
  [[nodiscard]] double seconds_left() const { return end_ - now_in_seconds(); }

  CampaignPlan plan_;
  const DeviceInfo& device_;
  Workers& workers_;
  Tuner tuner_;
  Recorder& recorder_;
  double end_;
  bool all_installed_ = true;
  long saved_count_ = 0;
  ProgressBar bar_;
  std::set<std::string> finished_;
  std::map<std::string, std::vector<TrialRow>> earlier_trials_;
};

}  // namespace xs::apps
