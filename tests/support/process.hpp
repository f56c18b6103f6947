#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace xs::test {

// Removed with its owner.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::string write(const std::string& name, const std::string& content) const;

 private:
  std::filesystem::path path_;
};

struct Outcome {
  int status = -1;
  std::string out;
  std::string err;
};

// `environment` holds NAME=value entries that are added to ours.
Outcome run(const std::vector<std::string>& command, const std::vector<std::string>& environment = {});

// Settings are read once per process, so a test of one starts itself again. The child takes the branch
// `if (is_child())`; the parent calls rerun(), which expects the child to pass.
bool is_child();
Outcome rerun(const std::vector<std::string>& environment);

// Like rerun(), in the simulator that reports races and stray accesses, with the portable variants. It is slow, so
// this is for the full run. The child ends with leave_oclgrind().
void expect_clean_in_oclgrind();
[[noreturn]] void leave_oclgrind();

// Whether the slow tests are wanted: scripts/test --full.
bool is_full_run();

// Keeps the tests out of the user's own files.
void use_test_home();

std::filesystem::path program_folder();
std::string data_file(const std::string& name);

// For the environment: a loader that finds no driver.
inline const std::string kNoDriver = "OCL_ICD_VENDORS=/nonexistent";
// Not every loader obeys that.
bool can_hide_drivers();

}  // namespace xs::test
