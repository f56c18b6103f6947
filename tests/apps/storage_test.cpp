// What the tools keep on disk, under many processes and a full disk; and the limits on what they read.
#include <sys/stat.h>
#include <zlib.h>

#include <thread>

#include "select/parameter_file.hpp"
#include "support/files.hpp"
#include "support/tools.hpp"
#include "support/usage_error.hpp"

namespace xs::test {
namespace {

using testing::HasSubstr;
using Storage = ToolTest;

TEST_F(Storage, EightProcessesStartAtOnceOnAnEmptyCacheAndOneDatabase) {
  const std::string cache = "LIBXSTREAM_CACHE=" + file("cache");
  std::vector<std::jthread> processes(8);
  for (auto& process : processes) {
    process = std::jthread([&] {
      const Outcome outcome = tool({"xssmm", "1x1x1", "--size", "5", "--db", file("shared.db")}, {cache});
      EXPECT_EQ(outcome.status, 0) << outcome.err;
    });
  }
  processes.clear();
  EXPECT_EQ(json_of({"xstune", "results", "--routine", "smm", "--db", file("shared.db")})["measurements"].size(), 8U);
  const Outcome later = tool({"xssmm", "1x1x1", "--size", "5", "--no-record"}, {cache, "LIBXSTREAM_VERBOSE=2"});
  EXPECT_THAT(later.err, testing::AllOf(HasSubstr("loaded smm"), testing::Not(HasSubstr("compiled"))));
}

TEST_F(Storage, AFullDiskLosesNothingThatWasStored) {
  if (run({"unshare", "-rm", "mount", "-t", "tmpfs", "none", home_.path()}).status != 0)
    GTEST_SKIP() << "needs a mount namespace";
  const auto parameters = [&](const std::string& shape) {
    return home_.write(
        shape + ".json",
        R"({"format": "libxstream-parameters", "version": 1, "entries": [{"device": "*", "family": "smm", "type": "d", "problem": ")" +
            shape + R"(", "variant": "portable", "parameters": {}}]})");
  };
  std::filesystem::create_directory(file("disk"));
  const Outcome outcome = run({"unshare", "-rm", "bash", "-c", R"(
      set -e; mount -t tmpfs -o size=8m none "$0"; cd "$0"; PATH=$1:$PATH
      export XDG_DATA_HOME=$0 LIBXSTREAM_CACHE=$0/cache LIBXSTREAM_PROFILE=$0/profile.json
      xssmm 1x1x1 --size 5 >/dev/null; xstune import "$2" >/dev/null; xstune export exported.json >/dev/null
      stored() { cat libxstream/params/* exported.json profile.json cache/* | cksum; xstune results --csv; }
      before=$(stored); cat /dev/zero >filler 2>/dev/null || true
      xssmm 2x1x1 --size 5; xstune import "$3" && echo "the import claims success"
      xstune export exported.json && echo "the export claims success"
      rm filler; [[ $(stored) == "$before" ]] && echo "all is kept"; find . -name '*.tmp')",
                               file("disk"), program_folder(), parameters("3x3x3"), parameters("4x4x4")});
  EXPECT_THAT(outcome.out,
              testing::AllOf(HasSubstr("2x1x1"), testing::EndsWith("all is kept\n"), testing::Not(HasSubstr("claims"))))
      << outcome.err;
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("No space left"), HasSubstr("full")));
}

TEST_F(Storage, TuningTimesInAnyZoneSortByTheirInstant) {
  for (const auto& [written, utc] :
       std::vector<std::pair<std::string, std::string>>{{"2026-12-25T14:00:00.123Z", "2026-12-25T14:00:00.123Z"},
                                                        {"2026-12-26T01:30:00+09:00", "2026-12-25T16:30:00.000Z"},
                                                        {"2026-12-31 23:00:05.500999-0130", "2027-01-01T00:30:05.500Z"},
                                                        {"2026-12-25 14:00 UTC", "2026-12-25T14:00:00.000Z"},
                                                        {"2026-12-25", "2026-12-25T00:00:00.000Z"},
                                                        {"yesterday", ""}}) {
    const std::string text = parameters_as_json({{"*", "smm", "d", "1x1x1", "cpu", {}, written}});
    EXPECT_EQ(parse_parameters("file", text).at(0).tuned_at, utc) << written;
  }
}

class Limits : public ToolTest {
 protected:
  // With 1 GB of memory and 5 s of processor time.
  void expect_refused(std::vector<std::string> command, const std::string& message) {
    command.front() = program(command.front());
    command.insert(command.begin(), {"/bin/sh", "-c", R"(ulimit -d 976562 && ulimit -t 5 && exec "$0" "$@")"});
    const Outcome outcome = run(command, {data_home()});
    EXPECT_EQ(outcome.status, 2) << command.back();
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }

  // Members of a gzip file follow each other, so a huge one is quickly made.
  std::string zipped(const std::string& name, const std::string& piece, int pieces) {
    gzFile member = gzopen(file(name).c_str(), "wb");
    gzwrite(member, piece.data(), static_cast<unsigned>(piece.size()));
    gzclose(member);
    const std::string once = read_file(file(name)).value();
    std::string all;
    while (pieces-- > 0) all += once;
    return home_.write(name, all);
  }
};

TEST_F(Limits, PastEachTheRefusalIsQuickAndClear) {
  std::string sizes, shapes, products;
  for (int size = 1; size <= 2000; ++size) sizes += std::to_string(size) + ' ';
  for (int index = 0; index < 200000; ++index)
    shapes += std::to_string(1 + index / 500) + 'x' + std::to_string(1 + index % 500) + "x1\n";
  while (products.size() < (1U << 20U)) products += "1 1 1 1 1 1\n";
  const std::string megabyte(1U << 20U, ' ');
  expect_refused({"xssmm", "32769x1x1"}, "32768");
  expect_refused({"xssmm", "--triplets", sizes}, "100000");
  expect_refused({"xssmm", "--shapes", home_.write("shapes", shapes)}, "100000");
  expect_refused({"xssmm", "23x23x23", "--size", "2000000000"}, "2000000000");
  expect_refused({"xssmm", "--stack", home_.write("far", "2 2 2 1 1 300000000\n")}, "far:1");
  expect_refused({"xssmm", "--stack", zipped("long.gz", products, 400)}, "16777216");
  expect_refused({"xssmm", "--stack", zipped("bomb.gz", megabyte, 4000)}, "larger than 512");
  expect_refused(
      {"xssmm", "--shapes", zipped("line.gz", std::string(1U << 19U, '1') + std::string(1U << 19U, ','), 400)},
      "line.gz:1");
  expect_refused({"xstune", "import", zipped("deep.gz", std::string(1U << 20U, '['), 400)}, "larger than 32");
  expect_refused({"xstune", "import", zipped("nested.gz", std::string(1U << 20U, '['), 30)}, "nested.gz");
  const std::string vast =
      home_.write("vast.mtx", "%%MatrixMarket matrix coordinate real general\n9000000 9000000 1\n1 1 1\n");
  expect_refused({"xsozaki", "--a", vast, "--b", vast}, "vast.mtx:2");
}

TEST_F(Limits, AFileIsNotReadPastItsLimit) {
  const std::string huge = home_.write("huge.json", "{");
  std::filesystem::resize_file(huge, std::uintmax_t{8} << 30U);
  expect_refused({"xssmm", "--shapes", huge}, "larger than 512 MiB");
  expect_refused({"xstune", "import", huge}, "larger than 32 MiB");
  expect_refused({"xstune", "--profile", huge}, "larger than 32 MiB");
  expect_refused({"xstune", "--profile", zipped("bomb.gz", std::string(1U << 20U, ' '), 4000)}, "larger than 32 MiB");
  expect_refused({"xssmm", "--stack", "/dev/zero"}, "binary");
  expect_refused({"xstune", "merge", "/dev/zero"}, "no plain file");
  for (const std::string& path : {huge, std::string("/dev/zero")})
    EXPECT_THAT([&] { read_parameters(path); }, testing::ThrowsMessage<UsageError>(HasSubstr("larger than 32 MiB")));
  EXPECT_EQ(read_file(home_.write("three", "abc"), 3), "abc");
  EXPECT_EQ(read_file(file("three"), 2), std::nullopt);
}

TEST_F(Limits, APipeAmongTheParametersHoldsNothingUp) {
  ASSERT_EQ(::mkfifo(file("pipe.json").c_str(), 0600), 0);
  EXPECT_THAT(read_parameter_folder(home_.path()), testing::IsEmpty());
}

TEST_F(Limits, ArgumentsAreCheckedBeforeAnythingIsBuilt) {
  const std::string header = "%%MatrixMarket matrix array real general\n";
  const std::string one = home_.write("one.mtx", header + "1 1\n1\n");
  for (const std::vector<std::string>& command : std::vector<std::vector<std::string>>{
           {"xssmm", "5x5x5", "--size", "2000000000"},
           {"xssmm", "5x5x5", "32768x32768x32768"},
           {"xssmm", "5x5x5", "900x900x900", "--size", "30000"},
           {"xssmm", "--transpose", "5x5", "100x100"},
           {"xstune", "5x5x5", "32768x32768x32768"},
           {"xstune", "5x5x5", "--size", "2000000000"},
           {"xstune", "5x5x5", "--workers", "257"},
           {"xsozaki", "8", "--repeats", "2000000000"},
           {"xsozaki", "--a", one, "--b", home_.write("short.mtx", header + "1 1000000\n")}}) {
    const Outcome outcome = tool(command, {"LIBXSTREAM_VERBOSE=2"});
    EXPECT_EQ(outcome.status, 2) << outcome.err;
    EXPECT_THAT(outcome.err, testing::Not(testing::ContainsRegex("compiled|loaded")));
    EXPECT_FALSE(std::filesystem::exists(file("libxstream"))) << command.back();
  }
}

}  // namespace
}  // namespace xs::test
