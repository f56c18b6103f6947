#include "io/job_profile.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "io/profile_files.hpp"
#include "io/text_file.hpp"
#include "io/text_lines.hpp"
#include "runtime/profile/profile_report.hpp"
#include "runtime/profile/span.hpp"
#include "smm/mixed_stack.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

// Capped, so that no sum overflows.
double amount(const Json& entry, const char* key) {
  if (entry.contains(key) && !entry[key].is_number()) refuse(R"("{}" is no number)", key);
  const double value = entry.value(key, 0.0);
  if (value < 0) refuse(R"("{}" is negative)", key);
  return std::min(value, 1e30);
}

ProfileTotals totals_of(const Json& entry) {
  return {amount(entry, "calls"),   amount(entry, "flops"),        amount(entry, "bytes"),
          amount(entry, "seconds"), amount(entry, "host_seconds"), amount(entry, "background_seconds")};
}

std::string activity_of(const Json& entry) {
  std::string name = lowercase(trimmed(entry.at("activity").get<std::string>()));
  for (int known = static_cast<int>(Activity::call); known <= static_cast<int>(Activity::wait); ++known) {
    if (name == name_of(static_cast<Activity>(known))) return name;
  }
  refuse("there is no activity '{}'", excerpt(name));
}

class ProfileReader {
 public:
  void add_file(const std::string& path) {
    const Json document = parse_document(path, read_text(path, kLargestDocument), kProfileFormat, kProfileVersion);
    std::string place;
    const auto for_each_in = [&](const char* list, const char* noun, const auto& add) {
      for (int number = 1; const Json& entry : document.value(list, Json::array())) {
        place = formatted(" {} {}:", noun, number++);
        add(entry);
      }
    };
    try {
      add_process(document);
      for_each_in("entries", "entry", [&](const Json& entry) { add_routine(entry); });
      for_each_in("activities", "activity", [&](const Json& entry) {
        job_.activities[{activity_of(entry), entry.at("name")}] += totals_of(entry);
      });
      for_each_in("left_to_host", "host call", [&](const Json& entry) {
        job_.left_to_host[{entry.at("routine"), entry.at("reason")}] += totals_of(entry);
      });
    } catch (const std::exception& error) {
      refuse("{}:{} {}", path, place, error.what());
    }
  }

  JobProfile finish() {
    for (const auto& [problem, sum] : stacks_) {
      const double size = std::min<double>(sum.size / sum.weight, smm::kLongestMixedStack);
      job_.stacks.push_back({problem, sum.totals, static_cast<int>(std::lround(size)),
                             sum.weight_of_runs > 0 ? sum.c_run_length / sum.weight_of_runs : 0});
    }
    std::ranges::stable_sort(job_.stacks, std::greater(), [](const auto& stacks) { return stacks.totals.seconds; });
    if (!knows_lifetimes_) job_.process_seconds = 0;
    return std::move(job_);
  }

 private:
  struct StackSum {
    ProfileTotals totals;
    double weight = 0, size = 0, weight_of_runs = 0, c_run_length = 0;
  };

  void add_process(const Json& document) {
    const double lifetime = amount(document, "saved_at") - amount(document, "started_at");
    ++job_.processes;
    knows_lifetimes_ &= document.contains("started_at") && lifetime > 0;
    job_.process_seconds += lifetime;
    job_.inside_seconds += amount(document, "inside_seconds");
    job_.is_of_version_1 |= document["version"] < 2;
  }

  void add_routine(const Json& entry) {
    const std::string routine = entry.at("routine");
    ProfiledRoutine key{lowercase(trimmed(routine)), entry.value("device", ""), lowercase(entry.value("type", "")),
                        entry.value("shape", ""), entry.value("variant", "")};
    if (key.routine == "smm") {
      add_stacks(key, entry);
    } else if (amount(entry, "c_run_length") > 0) {  // only stacks of products have runs of C
      refuse("the routine of a stack is 'smm', not '{}'", excerpt(routine));
    }
    job_.routines[std::move(key)] += totals_of(entry);
  }

  void add_stacks(const ProfiledRoutine& key, const Json& entry) {
    const auto type = parse_type(key.type);
    const auto problem = type ? smm::parse_problem(*type, lowercase(key.shape)) : std::nullopt;
    if (!problem) refuse("'{} {}' is no type and shape", excerpt(key.type), excerpt(key.shape));
    const double weight = std::clamp(entry.at("seconds").get<double>(), 1e-9, 1e9);
    const double c_run_length = amount(entry, "c_run_length");
    StackSum& sum = stacks_[*problem];
    sum.totals += totals_of(entry);
    sum.weight += weight;
    sum.size += weight * amount(entry, "stack_size");
    sum.weight_of_runs += c_run_length > 0 ? weight : 0;
    sum.c_run_length += weight * c_run_length;
  }

  JobProfile job_;
  std::map<smm::Problem, StackSum> stacks_;
  bool knows_lifetimes_ = true;
};

}  // namespace

ProfileTotals& ProfileTotals::operator+=(const ProfileTotals& other) {
  calls += other.calls;
  flops += other.flops;
  bytes += other.bytes;
  seconds += other.seconds;
  host_seconds += other.host_seconds;
  background_seconds += other.background_seconds;
  return *this;
}

bool ProfiledRoutine::is_copy() const {
  return routine == "h2d" || routine == "d2h" || routine == "d2d" || routine == "zero" || routine == "fill";
}

JobProfile read_job_profile(const std::vector<std::string>& paths) {
  ProfileReader reader;
  std::set<std::filesystem::path> added;
  for (const std::string& path : paths) {
    for (const std::filesystem::path& file : profiles_of_latest_job(path)) {
      if (added.insert(std::filesystem::absolute(file).lexically_normal()).second) reader.add_file(file);
    }
  }
  return reader.finish();
}

}  // namespace xs::apps
