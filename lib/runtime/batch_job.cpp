#include "runtime/batch_job.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "runtime/settings.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "support/immortal.hpp"
#include "support/text.hpp"

namespace xs {
namespace {

constexpr std::string_view kDigits = "0123456789";

// The names of its environment variables.
struct Scheduler {
  const char *array, *job, *task;
  int first_task;
};

// Outside an array, LSF's index is 0 and Grid Engine's is "undefined".
constexpr std::array<Scheduler, 5> kSchedulers = {{{"SLURM_ARRAY_JOB_ID", "SLURM_JOB_ID", "SLURM_ARRAY_TASK_ID", 0},
                                                   {"PBS_ARRAY_ID", "PBS_JOBID", "PBS_ARRAY_INDEX", 0},
                                                   {"PBS_JOBID", "PBS_JOBID", "PBS_ARRAYID", 0},
                                                   {"LSB_JOBID", "LSB_JOBID", "LSB_JOBINDEX", 1},
                                                   {"JOB_ID", "JOB_ID", "SGE_TASK_ID", 1}}};

// PBS writes "1234[5].server".
std::string leading_number(const std::string& text) { return text.substr(0, text.find_first_not_of(kDigits)); }

// Whether the user has already given each task its own file, as in "run.$SLURM_ARRAY_TASK_ID.json".
bool is_named_for_task(const std::filesystem::path& path, const std::string& task) {
  std::string stem = path.stem();
  stem.erase(stem.find_last_of(kDigits) + 1);
  return parse_int(stem.substr(stem.find_last_not_of(kDigits) + 1)) == parse_int(task);
}

std::filesystem::path path_in_array(const std::filesystem::path& path) {
  return tagged_path(path, formatted("job{}_{}", batch_job().id, batch_job().task));
}

bool is_tag(std::string_view word) {
  const auto is = [&](std::string_view start, std::string_view characters) {
    return word.starts_with(start) && word.find_first_not_of(characters, start.size()) == std::string_view::npos;
  };
  return (is("job", "0123456789_") && word.find('_') != std::string_view::npos) ||
         (is("run", "0123456789abcdef") && word.size() == 3 + 16);
}

struct ProcessJob {
  BatchJob job = read_batch_job([](const char* name) { return std::getenv(name); });
};

}  // namespace

BatchJob read_batch_job(const std::function<const char*(const char*)>& environment) {
  const auto value_of = [&](const char* name) {
    const char* value = environment(name);
    return std::string(trimmed(value == nullptr ? "" : value));
  };
  BatchJob job;
  for (const Scheduler& scheduler : kSchedulers) {
    // Other programs set JOB_ID too.
    if (std::string_view(scheduler.job) == "JOB_ID" && value_of(scheduler.task).empty()) continue;
    const std::string id =
        leading_number(value_of(value_of(scheduler.array).empty() ? scheduler.job : scheduler.array));
    if (const auto task = parse_int(value_of(scheduler.task)); task >= scheduler.first_task) {
      job = {id, std::to_string(*task), ""};
      break;
    }
    if (job.id.empty()) job.id = id;
  }
  for (const char* name : {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "PALS_APID"}) {
    if (job.launch.empty()) job.launch = value_of(name);
  }
  // MPICH's and Intel's mpirun use a Slurm step only for the other nodes, so its ranks would disagree on the step.
  if (job.launch.empty() && value_of("MPI_LOCALRANKID").empty()) job.launch = value_of("SLURM_STEP_ID");
  return job;
}

const BatchJob& batch_job() { return immortal<ProcessJob>().job; }

std::filesystem::path temporary_folder() {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  return error || ::access(folder.c_str(), W_OK | X_OK) != 0 ? "/tmp" : std::filesystem::absolute(folder, error);
}

std::filesystem::path tagged_path(const std::filesystem::path& path, std::string_view tag) {
  return path.parent_path() / formatted("{}.{}.{}{}{}{}", path.stem().string(), host_name(), tag,
                                        tag.empty() ? "" : ".", settings().rank ? settings().rank->index : 0,
                                        path.extension().string());
}

std::filesystem::path path_for_task(const std::filesystem::path& path) {
  // Devices and pipes, such as /dev/stdout, keep their name.
  std::error_code absent;
  if (path.parent_path() == "/dev" || std::filesystem::is_other(path, absent)) return path;
  if (!batch_job().task.empty() && !is_named_for_task(path, batch_job().task)) return path_in_array(path);
  return settings().rank ? tagged_path(path, "") : path;
}

std::filesystem::path path_for_job(const std::filesystem::path& path) {
  if (!batch_job().task.empty()) return path_in_array(path);
  return settings().rank || !batch_job().id.empty() ? tagged_path(path, "") : path;
}

bool TaggedName::is_of_this_task() const {
  return rank == (settings().rank ? settings().rank->index : 0) &&
         (!tag.starts_with("job") || tag.ends_with('_' + batch_job().task));
}

std::optional<TaggedName> parse_tagged_path(const std::filesystem::path& file, const std::filesystem::path& path) {
  const std::string name = file.filename(), start = path.stem().string() + '.', end = path.extension();
  if (name.size() <= start.size() + end.size() || !name.starts_with(start) || !name.ends_with(end)) return {};
  // Taken apart from the end, since a host's name may hold dots.
  const std::filesystem::path middle = name.substr(start.size(), name.size() - start.size() - end.size());
  const auto last_word = [](const std::filesystem::path& words) { return words.extension().string().erase(0, 1); };
  const std::optional<int> rank = parse_int(last_word(middle));
  if (!rank) return {};
  const std::filesystem::path rest = middle.stem();
  return is_tag(last_word(rest)) ? TaggedName{rest.stem(), last_word(rest), *rank} : TaggedName{rest, "", *rank};
}

std::vector<std::filesystem::path> files_of_tasks(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> files;
  std::error_code ignored;
  for (const auto& item :
       std::filesystem::directory_iterator(path.has_parent_path() ? path.parent_path() : ".", ignored)) {
    if (parse_tagged_path(item.path(), path) && item.is_regular_file(ignored)) files.push_back(item.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace xs
