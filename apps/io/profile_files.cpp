#include "io/profile_files.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <set>

#include "cli/tool.hpp"
#include "io/text_file.hpp"
#include "runtime/batch_job.hpp"
#include "runtime/profile/profile_report.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

// Who wrote a profile, and when. Older profiles say only the rank.
struct Writer {
  std::filesystem::path file;
  std::string host;
  BatchJob job;
  int rank = -1;  // none
  int ranks = 0;
  double started_at = 0, saved_at = 0;
};

Writer writer_of(const std::filesystem::path& file, int rank_in_name) {
  const Json document = parse_document(file, read_text(file, kLargestDocument), kProfileFormat, kProfileVersion);
  const auto modified = std::chrono::file_clock::to_sys(std::filesystem::last_write_time(file));
  const double modified_at = std::chrono::duration<double>(modified.time_since_epoch()).count();
  try {
    const double saved_at = document.value("saved_at", modified_at);
    // Copying makes a file look newer.
    const double end = std::min(saved_at, modified_at);
    return {file,
            document.value("host", ""),
            {document.value("job", ""), document.value("task", ""), document.value("launch", "")},
            rank_in_name,
            document.value("ranks", 0),
            end - (saved_at - document.value("started_at", saved_at)),
            end};
  } catch (const Json::exception& error) {
    refuse("{}: {}", file.string(), error.what());
  }
}

// Not every launcher names its launches, but the ranks of one run at the same time.
bool ran_together(const Writer& writer, const Writer& last) {
  constexpr double kSlackSeconds = 120;  // for the nodes' clocks, and for profiles that do not say when they began
  return writer.job.launch == last.job.launch && writer.ranks == last.ranks && (writer.rank < 0) == (last.rank < 0) &&
         writer.saved_at >= last.started_at - kSlackSeconds;
}

}  // namespace

std::vector<std::filesystem::path> profiles_of_latest_job(const std::filesystem::path& path) {
  std::vector<Writer> writers;
  for (const std::filesystem::path& file : files_of_tasks(path)) {
    const TaggedName name = parse_tagged_path(file, path).value();
    const Writer writer = writer_of(file, name.rank);
    if (writer.host.empty() || writer.host == name.host) {
      writers.push_back(writer);
    } else {
      say(formatted("{} is left out: it was not written on a host '{}'", file.string(), name.host));
    }
  }
  if (writers.empty()) return {path};
  if (std::error_code absent; std::filesystem::is_regular_file(path, absent)) writers.push_back(writer_of(path, -1));
  std::ranges::stable_sort(writers, std::greater(), &Writer::saved_at);

  std::vector<std::filesystem::path> taken, left_out;
  std::map<std::string, const Writer*> last_of_task;
  std::set<std::pair<std::string, int>> seen;
  const BatchJob& latest = writers.front().job;
  for (const Writer& writer : writers) {
    const bool is_taken = writer.job.id == latest.id && writer.job.task.empty() == latest.task.empty() &&
                          ran_together(writer, *last_of_task.try_emplace(writer.job.task, &writer).first->second) &&
                          seen.emplace(writer.job.task, writer.rank).second;
    (is_taken ? taken : left_out).push_back(writer.file);
  }
  const auto list = [](const std::vector<std::filesystem::path>& files) {
    return files.front().string() + (files.size() > 1 ? formatted(" and {} more", files.size() - 1) : "");
  };
  if (!left_out.empty()) say(formatted("reading {}; left out as from earlier jobs: {}", list(taken), list(left_out)));
  return taken;
}

}  // namespace xs::apps
