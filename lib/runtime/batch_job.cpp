#include "runtime/batch_job.hpp"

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

// Whether the last number in the name is this task's index, as in "run.$SLURM_ARRAY_TASK_ID.json". Such a name needs no
// tag.
bool is_named_for_task(const std::filesystem::path& path, const std::string& task) {
  std::string stem = path.stem();
  stem.erase(stem.find_last_of(kDigits) + 1);
  return parse_int(stem.substr(stem.find_last_not_of(kDigits) + 1)) == parse_int(task);
}

std::filesystem::path path_in_array(const std::filesystem::path& path) {
  return tagged_path(path, formatted("job{}_{}", batch_job().id, batch_job().task));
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
  // With MPICH's mpirun inside a Slurm job, only the ranks on other nodes have a step, so it does not identify the
  // launch.
  if (job.launch.empty() && value_of("MPI_LOCALRANKID").empty()) job.launch = value_of("SLURM_STEP_ID");
  return job;
}

const BatchJob& batch_job() { return immortal<ProcessJob>().job; }

std::filesystem::path tagged_path(const std::filesystem::path& path, std::string_view tag) {
  return path.parent_path() / formatted("{}.{}.{}{}{}{}", path.stem().string(), host_name(), tag,
                                        tag.empty() ? "" : ".", settings().rank ? settings().rank->index : 0,
                                        path.extension().string());
}

std::filesystem::path path_for_task(const std::filesystem::path& path) {
  // Such as /dev/stdout.
  std::error_code absent;
  if (path.parent_path() == "/dev" || std::filesystem::is_other(path, absent)) return path;
  if (!batch_job().task.empty() && !is_named_for_task(path, batch_job().task)) return path_in_array(path);
  return settings().rank ? tagged_path(path, "") : path;
}

std::filesystem::path path_for_job(const std::filesystem::path& path) {
  if (!batch_job().task.empty()) return path_in_array(path);
  return settings().rank || !batch_job().id.empty() ? tagged_path(path, "") : path;
}

std::vector<std::filesystem::path> files_of_tasks(const std::filesystem::path& path) {
  const std::string start = path.stem().string() + '.', end = path.extension();
  std::vector<std::filesystem::path> files;
  std::error_code ignored;
  for (const auto& item :
       std::filesystem::directory_iterator(path.has_parent_path() ? path.parent_path() : ".", ignored)) {
    const std::string name = item.path().filename();
    if (name.size() <= start.size() + end.size() || !name.starts_with(start) || !name.ends_with(end)) continue;
    const std::string host_and_rank = name.substr(start.size(), name.size() - start.size() - end.size());
    const std::size_t dot = host_and_rank.rfind('.');
    if (dot != std::string::npos && parse_int(host_and_rank.substr(dot + 1)) && item.is_regular_file(ignored))
      files.push_back(item.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

bool is_of_same_task(const std::filesystem::path& file) {
  const std::string name = file.filename().string() + '.';
  const bool is_of_array = name.find(".job") != std::string::npos;
  return name.find(formatted(".{}.", settings().rank ? settings().rank->index : 0)) != std::string::npos &&
         (!is_of_array || name.find(formatted("_{}.", batch_job().task)) != std::string::npos);
}

}  // namespace xs
