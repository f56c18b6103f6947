#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "runtime/error.hpp"
#include "runtime/memory/memory.hpp"
#include "runtime/program/kernel.hpp"
#include "support/device.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace xs::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

// The check runs only after a compilation, so it counts them.
class Programs : public testing::Test {
 protected:
  cl::Program get(const DeviceInfo& info = device().info()) {
    return ProgramCache(info, device().context(), folder_.path()).get(source_, check_);
  }

  static int answer_of(const cl::Program& program) {
    const libxstream::Stream stream;
    const libxstream::DeviceArray<int> result(std::vector{-1}, stream);
    Kernel(program, "answer", "")
        .launch(*api::stream_of(stream.get()), {}, nullptr, Array(memory().view(result.data(), 0, ""), sizeof(int)));
    return contents(result, stream).front();
  }

  [[nodiscard]] std::filesystem::path only_file() const {
    return std::filesystem::directory_iterator(folder_.path())->path();
  }

  TemporaryFolder folder_;
  ProgramSource source_{"the answer", "kernel void answer(global int* to, long at) { to[at] = VALUE; }", "-DVALUE=42"};
  std::atomic<int> compilations_ = 0;
  std::string fault_;
  FirstUseCheck check_ = [this](const cl::Program& /*program*/) {
    ++compilations_;
    return fault_;
  };
};

TEST_F(Programs, ThreadsShareOneCompilation) {
  ProgramCache cache(device().info(), device().context(), {});
  std::vector<std::jthread> threads(6);
  for (auto& thread : threads) thread = std::jthread([&] { EXPECT_EQ(answer_of(cache.get(source_, check_)), 42); });
  threads.clear();
  EXPECT_EQ(compilations_, 1);
}

TEST_F(Programs, OneCompilationDoesNotHoldUpAnother) {
  ProgramCache cache(device().info(), device().context(), {});
  ProgramSource other = source_;
  other.options = "-DVALUE=7";
  int answer = 0;
  cache.get(source_, [&](const cl::Program& /*program*/) {
    std::jthread([&] { answer = answer_of(cache.get(other)); }).join();
    return "";
  });
  EXPECT_EQ(answer, 7);
}

TEST_F(Programs, LaterCacheLoadsFromDisk) {
  get();
  EXPECT_EQ(answer_of(get()), 42);
  EXPECT_EQ(compilations_, 1);
}

TEST_F(Programs, OtherOptionsOrDriverCompileAgain) {
  get();
  DeviceInfo updated = device().info();
  updated.driver += ".1";
  get(updated);
  source_.options = "-DVALUE=7";
  EXPECT_EQ(answer_of(get()), 7);
  EXPECT_EQ(compilations_, 3);
}

TEST_F(Programs, DamagedFileIsRebuilt) {
  get();
  const std::string whole = *read_file(only_file());
  std::string flipped = whole;
  flipped[flipped.size() - 20] ^= 1;
  for (const std::string& damaged : {whole.substr(0, whole.size() / 2), std::string(), flipped}) {
    write_file_atomically(only_file(), damaged);
    EXPECT_EQ(answer_of(get()), 42);
  }
  EXPECT_EQ(compilations_, 4);
}

TEST_F(Programs, AFailedCheckHoldsForTheProcessAndAPassForGood) {
  fault_ = "it is wrong";
  ProgramCache cache(device().info(), device().context(), folder_.path());
  for (int attempt = 0; attempt < 2; ++attempt)
    EXPECT_THAT([&] { cache.get(source_, check_); }, ThrowsMessage<Error>(HasSubstr("it is wrong")));
  EXPECT_EQ(compilations_, 1);
  fault_.clear();
  for (int process = 0; process < 2; ++process) EXPECT_EQ(answer_of(get()), 42);
  EXPECT_EQ(compilations_, 2);
}

TEST_F(Programs, FolderThatOthersCanWriteIsNotUsed) {
  get();
  std::filesystem::permissions(folder_.path(), std::filesystem::perms::all);
  get();
  EXPECT_EQ(compilations_, 2);
}

class SharedCache : public testing::Test {
 protected:
  void open_to_group() const { fs::permissions(folder_.path(), fs::perms::group_all, fs::perm_options::add); }
  void store() const { DiskCache(folder_.path()).store("name", {"code", "passed"}); }
  [[nodiscard]] bool loads() const { return DiskCache(folder_.path()).load("name").has_value(); }
  static bool is_open(const fs::path& path) {
    return (fs::status(path).permissions() & (fs::perms::group_write | fs::perms::others_write)) != fs::perms::none;
  }

  TemporaryFolder folder_;
  fs::path entry_ = folder_.path() / (fingerprint("name") + ".program");
};

TEST_F(SharedCache, FolderMadeUnderUmask002IsClosedAndUsed) {
  open_to_group();
  store();
  EXPECT_FALSE(is_open(folder_.path()));
  EXPECT_TRUE(loads());
}

TEST_F(SharedCache, AGroupsFolderStaysOpenAndGetsAPrivateOneInside) {
  store();
  std::ignore = folder_.write("notes.txt", "");
  open_to_group();
  EXPECT_FALSE(loads());
  store();
  EXPECT_TRUE(loads());
  EXPECT_TRUE(is_open(folder_.path()));
  const fs::path own = folder_.path() / (".libxstream-" + std::to_string(::geteuid()));
  EXPECT_FALSE(is_open(own));
  fs::permissions(own, fs::perms::all);
  EXPECT_FALSE(loads());
}

TEST_F(SharedCache, EntryThatOthersCouldHaveWrittenIsReplaced) {
  store();
  fs::permissions(entry_, fs::perms::group_write, fs::perm_options::add);
  EXPECT_FALSE(loads());
  store();
  EXPECT_TRUE(loads());
  if (::geteuid() != 0) return;
  ASSERT_EQ(::chown(entry_.c_str(), 65534, 65534), 0);
  EXPECT_FALSE(loads());
}

TEST_F(SharedCache, LinksPipesAndHugeFilesAreMisses) {
  const std::string other = folder_.write("thesis.txt", "mine");
  fs::create_symlink(other, entry_);
  store();
  EXPECT_EQ(read_file(other), "mine");
  EXPECT_TRUE(loads());
  fs::resize_file(entry_, std::uintmax_t{100} << 30U);
  EXPECT_FALSE(loads());
  fs::remove(entry_);
  ASSERT_EQ(::mkfifo(entry_.c_str(), 0600), 0);
  EXPECT_FALSE(loads());
}

TEST_F(Programs, CacheKeepsUnderItsCapWhatWasUsedLast) {
  const DiskCache cache(folder_.path(), 100000);
  const std::string other = folder_.write("notes.txt", std::string(200000, 'x'));
  const auto age_all = [&] {
    for (const auto& item : std::filesystem::directory_iterator(folder_.path()))
      std::filesystem::last_write_time(item, item.last_write_time() - std::chrono::minutes(1));
  };
  for (int index = 0; index < 40; ++index) {
    cache.store(std::to_string(index), {std::string(10000, 'b'), "passed"});
    age_all();
    ASSERT_TRUE(cache.load("0"));
  }
  EXPECT_TRUE(cache.load("39") && cache.load("33"));
  EXPECT_FALSE(cache.load("30"));
  EXPECT_TRUE(std::filesystem::exists(other));
}

TEST_F(Programs, UnusableFolderIsNoError) {
  ProgramCache cache(device().info(), device().context(), "/proc/no/such/folder");
  EXPECT_EQ(answer_of(cache.get(source_)), 42);
}

TEST_F(Programs, SourceThatDoesNotCompileLeavesNothingBehind) {
  ProgramCache cache(device().info(), device().context(), {});
  cache.get(source_);
  ProgramSource broken = source_;
  broken.options = "-DVALUE=undeclared_name";
  std::vector<std::jthread> threads(3);
  for (auto& thread : threads) thread = std::jthread([&] { EXPECT_THROW(cache.get(broken), Error); });
  threads.clear();
  EXPECT_EQ(cache.size(), 1);
  EXPECT_EQ(answer_of(cache.get(source_)), 42);
}

TEST_F(Programs, BuildErrorCarriesTheLog) {
  source_.options = "-DVALUE=undeclared_name";
  EXPECT_THAT([&] { get(); }, ThrowsMessage<Error>(HasSubstr("undeclared_name")));
}

}  // namespace
}  // namespace xs::test
