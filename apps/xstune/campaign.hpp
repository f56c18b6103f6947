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
  double budget_seconds = 0;  // infinite for an exhaustive search
  double started_at = 0;      // on the clock of now_in_seconds()
  std::filesystem::path parameter_folder;
  bool owes_every_target = false;  // if not, those that the budget does not reach are skipped

  // A fingerprint of the command, the device and the release, by which an interrupted run is found again.
  [[nodiscard]] std::string job(const DeviceInfo& device) const;
};

// Shares a budget among targets, records every trial, installs the winners, and resumes an interrupted run.
class Campaign {
 public:
  Campaign(CampaignPlan plan, const DeviceInfo& device, Workers& workers, Recorder& recorder);

  // Adds a row for each target. Returns whether all that were tried have a saved winner.
  bool run(Section& results);

 private:
  void recall_interrupted_runs();
  bool tune(const Target& target, double deadline, Section& results);
  void save_best(const Target& target, const std::string& variant, const Verdict& verdict);
  [[nodiscard]] double seconds_left() const { return end_ - now_in_seconds(); }

  CampaignPlan plan_;
  const DeviceInfo& device_;
  Workers& workers_;
  Tuner tuner_;
  Recorder& recorder_;
  double end_;
  bool all_installed_ = true;
  ProgressBar bar_;
  std::set<std::string> finished_;
  std::map<std::string, std::vector<TrialRow>> earlier_trials_;
};

}  // namespace xs::apps
