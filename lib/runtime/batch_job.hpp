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
// Where this process writes in the place of `path`: ranks and the tasks of an array never share a file.
std::filesystem::path path_for_task(const std::filesystem::path& path);
// For files in the home, which separate batch jobs on other hosts write too.
std::filesystem::path path_for_job(const std::filesystem::path& path);

// The files that were written in the place of `path`, sorted.
std::vector<std::filesystem::path> files_of_tasks(const std::filesystem::path& path);

// Whether this rank of this array task may have written such a file in an earlier job, on any host.
bool is_of_same_task(const std::filesystem::path& file);

}  // namespace xs
