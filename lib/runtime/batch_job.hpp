// The batch job that this process is part of, and the files that its processes write side by side.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace xs {

// Each is empty where there is none.
struct BatchJob {
  std::string id;      // the same for all tasks of an array
  std::string task;    // the index in a job array
  std::string launch;  // tells one mpirun or srun from the next
};

// Under Slurm, PBS, Torque, LSF or Grid Engine. `environment` is like getenv.
BatchJob read_batch_job(const std::function<const char*(const char*)>& environment);
const BatchJob& batch_job();

// "run.json" becomes "run.HOST.TAG.RANK.json". The tag may be empty; without a launcher the rank is 0.
std::filesystem::path tagged_path(const std::filesystem::path& path, std::string_view tag);
// The file that this process writes instead of `path`, so that ranks and the tasks of an array never share one.
std::filesystem::path path_for_task(const std::filesystem::path& path);
// Like path_for_task(), but any batch job gets a file of its own: jobs on other hosts write to the same home.
std::filesystem::path path_for_job(const std::filesystem::path& path);

// The files that ranks and tasks wrote instead of `path`, sorted.
std::vector<std::filesystem::path> files_of_tasks(const std::filesystem::path& path);

// Whether this rank of this array task may have written such a file in an earlier job, on any host.
bool is_of_same_task(const std::filesystem::path& file);

}  // namespace xs
