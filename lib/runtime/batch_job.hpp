// The batch job that this process is part of, and the files that its processes write side by side.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace xs {

// A field is empty if it does not apply.
struct BatchJob {
  std::string id;      // the same for all tasks of an array
  std::string task;    // the index in a job array
  std::string launch;  // tells one mpirun or srun from the next
};

// Under Slurm, PBS, Torque, LSF or Grid Engine. `environment` is like getenv.
BatchJob read_batch_job(const std::function<const char*(const char*)>& environment);
const BatchJob& batch_job();

// TMPDIR, or /tmp if that is unset or cannot be written. A job often inherits a TMPDIR that exists only on the login
// node.
std::filesystem::path temporary_folder();

// "run.json" becomes "run.HOST.TAG.RANK.json". Without a launcher the rank is 0. The tag is empty, "jobID_TASK" for a
// task of an array, or "run" and 16 hex digits for a run without file locks.
std::filesystem::path tagged_path(const std::filesystem::path& path, std::string_view tag);
// Where this process writes instead of `path`, so that ranks and the tasks of an array never share a file.
std::filesystem::path path_for_task(const std::filesystem::path& path);
// The same for a file in the home, where unrelated batch jobs on other hosts write too.
std::filesystem::path path_for_job(const std::filesystem::path& path);

struct TaggedName {
  std::string host, tag;
  int rank = 0;

  // Whether this process's rank and array task would write such a file, on any host and in any job.
  [[nodiscard]] bool is_of_this_task() const;
};

// The reverse of tagged_path(). Nothing if `file` is not named like that.
std::optional<TaggedName> parse_tagged_path(const std::filesystem::path& file, const std::filesystem::path& path);

// The files that are named like a tagged `path`, sorted. A user's own "run.old.1.json" is among them, so readers must
// compare the host in the name with the host that the file records.
std::vector<std::filesystem::path> files_of_tasks(const std::filesystem::path& path);

}  // namespace xs
