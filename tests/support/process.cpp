#include "support/process.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "cli/environment.hpp"
#include "runtime/runtime.hpp"
#include "support/descriptor.hpp"
#include "support/files.hpp"
#include "tuning/spawn.hpp"

namespace xs::test {

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "libxstream-test-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(const std::string& name, const std::string& content) const {
  write_file_atomically(path_ / name, content);
  return path_ / name;
}

Outcome run(const std::vector<std::string>& command, const std::vector<std::string>& environment) {
  std::vector<std::string> words = {"env"};
  // Inside a batch job, the tools would write other files.
  for (const char* name : {"SLURM_JOB_ID", "SLURM_ARRAY_JOB_ID", "SLURM_ARRAY_TASK_ID", "SLURM_STEP_ID", "PBS_JOBID",
                           "PBS_ARRAY_ID", "LSB_JOBID", "JOB_ID"}) {
    words.insert(words.end(), {"-u", name});
  }
  for (const std::string name : {"XDG_CACHE_HOME", "XDG_DATA_HOME"})
    words.push_back(name + '=' + std::getenv(name.c_str()));
  words.insert(words.end(), environment.begin(), environment.end());
  words.insert(words.end(), command.begin(), command.end());

  const TemporaryFolder folder;
  const std::string out = folder.path() / "out", err = folder.path() / "err";
  const Descriptor to_out(::open(out.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  const Descriptor to_err(::open(err.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  const pid_t child =
      apps::spawn(words, apps::original_environment(), {{STDOUT_FILENO, to_out.get()}, {STDERR_FILENO, to_err.get()}});
  int status = -1;
  ::waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(out).value_or(""), read_file(err).value_or("")};
}

bool is_full_run() { return std::getenv("XS_TEST_FULL") != nullptr; }

bool is_child() { return std::getenv("XS_TEST_CHILD") != nullptr; }

namespace {

Outcome rerun_under(std::vector<std::string> command, const std::vector<std::string>& environment) {
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  std::vector<std::string> marked = environment;
  marked.emplace_back("XS_TEST_CHILD=1");
  const std::string filter = std::string("--gtest_filter=") + test.test_suite_name() + '.' + test.name();
  command.insert(command.begin(), {"env", "-u", "GTEST_TOTAL_SHARDS", "-u", "GTEST_SHARD_INDEX"});
  command.insert(command.end(), {std::filesystem::read_symlink("/proc/self/exe"), filter});
  Outcome outcome = run(command, marked);
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_NE(outcome.out.find("1 test from"), std::string::npos) << outcome.out;
  return outcome;
}

}  // namespace

Outcome rerun(const std::vector<std::string>& environment) { return rerun_under({}, environment); }

void expect_clean_in_oclgrind() {
  if (!is_full_run() || run({"oclgrind", "--version"}).status != 0) GTEST_SKIP() << "needs --full and Oclgrind";
  const Outcome outcome = rerun_under({"oclgrind", "--data-races", "--uniform-writes"},
                                      {"LIBXSTREAM_CACHE=0", "LIBXSTREAM_VARIANT=portable", "LIBXSTREAM_DEVTYPE=all"});
  EXPECT_THAT(outcome.out, testing::HasSubstr("on Oclgrind Simulator"));
  EXPECT_EQ(outcome.err, "");
}

// Oclgrind does not survive the OpenCL calls of an exit handler.
void leave_oclgrind() {
  std::printf("on %s\n", runtime().active_device().info().name.c_str());
  std::fflush(nullptr);
  std::_Exit(testing::Test::HasFailure() ? 1 : 0);
}

std::filesystem::path program_folder() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

void use_test_home() {
  const std::filesystem::path home = program_folder().parent_path() / "test-home";
  ::setenv("XDG_CACHE_HOME", (home / "cache").c_str(), is_child() ? 0 : 1);
  ::setenv("XDG_DATA_HOME", (home / "data").c_str(), is_child() ? 0 : 1);
}

bool can_hide_drivers() {
  return run({program_folder() / "xsinfo"}, {kNoDriver}).out.find("Platforms") == std::string::npos;
}

std::string data_file(const std::string& name) { return program_folder().parent_path() / "tests" / "data" / name; }

}  // namespace xs::test
