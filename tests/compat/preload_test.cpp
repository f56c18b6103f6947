// What libxstream_blas.so offloads in a host of plug-ins, and what it loads to do so.
#include <dlfcn.h>

#include "compat/preload/host.hpp"
#include "support/device.hpp"

namespace xs::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class PreloadedInAHost : public HostOfPlugIns {
 protected:
  // Copies the mocks, with a C++ runtime of their own under runtime/. Returns its path.
  std::string bring_own_runtime(const std::string& file_name) {
    copy_mocks();
    Dl_info ours{};
    EXPECT_NE(::dladdr(reinterpret_cast<void*>(&std::get_terminate), &ours), 0);
    fs::create_directory(mocks_ / "runtime");
    fs::copy_file(ours.dli_fname, mocks_ / "runtime" / file_name);
    if (file_name != "libstdc++.so.6") fs::create_symlink(file_name, mocks_ / "runtime/libstdc++.so.6");
    return mocks_ / "runtime" / file_name;
  }
};

TEST_F(PreloadedInAHost, OffloadsWithIntegersOfEitherWidth) {
  EXPECT_EQ(offloading("open:64 open:a multiply:64 multiply:a multiply_inside:64").out, "");
  client_ = "preload_client_64";
  expect_as_without_us("open:64 multiply:64 forward_64:64", "blas_64 blas_64 ");
  EXPECT_EQ(offloading("open:64 multiply:64").out, "");
}

TEST_F(PreloadedInAHost, KnowsTheNamesInPythonsWheels) {
  const std::string commands = "open:a open:wheel multiply:wheel solve:wheel multiply:a solve:a";
  expect_as_without_us(commands, "blas_wheel blas_wheel blas_a blas_a ");
  EXPECT_EQ(offloading(commands).out, "");
}

TEST_F(PreloadedInAHost, CopiesOnlyTheRowsOfAnOffloadedProblemAndOnlyForNumPysWheel) {
  const std::string query = "open:wheel open:a ask_for_large_workspace:wheel ", mock = "blas_wheel ";
  EXPECT_EQ(offloading("strict " + query + "copy_all_rows:wheel").out, mock);
  EXPECT_EQ(offloading(query + "copy_all_rows:wheel copy_long_row:wheel").out, mock + mock);
  EXPECT_EQ(offloading(query + "fork copy_long_row:wheel").out, mock + mock);
  EXPECT_EQ(
      offloading(query + "copy_short_row:wheel copy_column:wheel copy_row_into_its_matrix:wheel copy_long_row:a").out,
      mock + mock + mock + mock + "blas_a ");
  EXPECT_EQ(offloading("open:wheel multiply_order_130:wheel copy_long_row:wheel").out, mock);
  if (device().info().kind == DeviceKind::cpu)
    EXPECT_EQ(client(query + "copy_long_row:wheel", {preload()}).out, mock + mock);
}

TEST_F(PreloadedInAHost, LeavesToLapackWhatItMustAnswerAndSaysWhy) {
  const Outcome outcome = client(
      "open:a solve:a ask_for_workspace:a solve_with_short_workspace:a solve_with_short_columns:a solve_with_nan:a "
      "factor_indefinite:a",
      {preload(), "LIBXSTREAM_BLAS_MIN=0", "LIBXSTREAM_PROFILE=" + file("profile.json")});
  EXPECT_EQ(outcome.out, "blas_a blas_a blas_a blas_a blas_a ");
  EXPECT_THAT(outcome.err, testing::Not(HasSubstr("takes over")));
  EXPECT_THAT(read_file(file("profile.json")).value_or(""),
              testing::AllOf(HasSubstr("is invalid"), HasSubstr("not finite"), HasSubstr("not positive definite")));
}

TEST_F(PreloadedInAHost, LeavesToLapackACallThatFailsOnTheDevice) {
  const Outcome outcome = client("open:a solve:a", {preload(), "LIBXSTREAM_BLAS_MIN=0", "LIBXSTREAM_WORKSPACE=100"});
  EXPECT_EQ(outcome.out, "blas_a ");
  EXPECT_THAT(outcome.err, HasSubstr("takes over a call of syevd"));
}

TEST_F(PreloadedInAHost, OffloadsFromTheMeasuredOrderOn) {
  const auto with_crossover = [&](const std::string& order) {
    const std::string path = home_.write("p.json", R"({"format": "libxstream-parameters", "version": 1, "entries": [
        {"device": "*", "family": "offload", "type": "d", "problem": "gemm cores=4096", "variant": "staged",
         "parameters": {"from_order": )" + order + "}}]}");
    return client("open:a multiply_order_130:a", {preload(), "LIBXSTREAM_PARAMS=" + path, "LIBXSTREAM_PROFILE=1"});
  };
  EXPECT_EQ(with_crossover("130").out, "");
  for (const char* order : {"131", "0"}) {
    const Outcome outcome = with_crossover(order);
    EXPECT_EQ(outcome.out, "blas_a ");
    EXPECT_THAT(outcome.err, HasSubstr("too small"));
  }
}

TEST_F(PreloadedInAHost, ReadsAllOfA64BitInteger) {
  EXPECT_EQ(offloading("open:64 multiply_wrongly:64").out, "blas_64 ");
}

TEST_F(PreloadedInAHost, LoadsNothingMoreForSmallCalls) {
  const std::string commands = "open:a multiply:a where:libOpenCL.so.1 where:libxstream.so.0 where:libstdc++.so.6";
  expect_as_without_us(commands, "blas_a none none none ");
}

TEST_F(PreloadedInAHost, TakesTheCallersCppRuntime) {
  const std::string own = bring_own_runtime("libstdc++.so.6");
  EXPECT_EQ(offloading("open:own_runtime multiply:own_runtime where:libstdc++.so.6").out, own + ' ');
}

TEST_F(PreloadedInAHost, PassesOverAnOlderCppRuntime) {
  bring_own_runtime("libstdc++.so.6.0.1");
  EXPECT_THAT(offloading("open:own_runtime multiply:own_runtime where:libstdc++.so.6").out,
              testing::AllOf(testing::StartsWith("/"), testing::Not(HasSubstr(mocks_.string()))));
}

TEST_F(PreloadedInAHost, AndLibaccelTakeTheProgramsCppRuntime) {
  client_ = "preload_client_own_runtime";
  const std::string own = bring_own_runtime("libstdc++.so.6");
  EXPECT_EQ(offloading("open:a multiply:a where:libstdc++.so.6").out, own + ' ');
  EXPECT_EQ(client("strict accel:" + (lib_ / "libaccel.so.0").string() + " where:libstdc++.so.6", {}).out, own + ' ');
}

TEST_F(PreloadedInAHost, LeavesAllToTheHostWithOneWarningIfTheBackendIsMissing) {
  fs::copy_file(lib_ / "libxstream_blas.so.0", file("libxstream_blas.so.0"));
  lib_ = home_.path();
  const Outcome outcome = offloading("open:a strict multiply:a multiply:a");
  EXPECT_EQ(outcome.out, "blas_a blas_a ");
  EXPECT_THAT(outcome.err, testing::MatchesRegex("libxstream: warning: the host's BLAS does all work: "
                                                 "[^\n]*libxstream_blas_backend[^\n]*\n"));
}

TEST_F(PreloadedInAHost, NamesASettingThatItIgnores) {
  const Outcome outcome = client("open:a multiply:a", {preload(), "LIBXSTREAM_BLAS_MIN=large"});
  EXPECT_EQ(outcome.out, "blas_a ");
  EXPECT_THAT(outcome.err, HasSubstr("LIBXSTREAM_BLAS_MIN=large is ignored"));
}

TEST_F(PreloadedInAHost, LeavesAForkedChildToTheHost) {
  EXPECT_EQ(offloading("open:a fork multiply:a").out, "blas_a ");
  EXPECT_EQ(offloading("open:a multiply:a fork multiply:a").out, "blas_a ");
}

TEST_F(PreloadedInAHost, WorksOnTheSmallestStackAndWithTraps) {
  expect_as_without_us("open:a strict multiply:a", "blas_a ");
  EXPECT_EQ(offloading("open:a strict multiply:a multiply:a").out, "");
}

}  // namespace
}  // namespace xs::test
