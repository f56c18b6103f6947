// The trace, what the profile accounts for, and the recorded stacks.
#include <sys/resource.h>
#include <sys/stat.h>

#include <chrono>
#include <nlohmann/json.hpp>
#include <thread>

#include "io/stack.hpp"
#include "libxstream_dbcsr.h"
#include "libxstream_kernel.hpp"
#include "runtime/profile/stack_samples.hpp"
#include "runtime/profile/trace_file.hpp"
#include "support/files.hpp"
#include "support/gspar_patterns.hpp"

namespace xs::test {
namespace {

using libxstream::DeviceArray;
using nlohmann::json;
using testing::HasSubstr;

const char* const kSpin = R"(kernel void spin(global float* x, int steps) {
  float value = x[0];
  for (int step = 0; step < steps; ++step) value = value * value - 1.5f;
  x[0] = value;
})";

// With a quote, a backslash, a line break, markup and a byte that is no UTF-8.
const std::string kOddName = "a\"}],\\\n<script>\xFF";

json json_in(const std::filesystem::path& file) { return json::parse(read_file(file).value_or("")); }

double seconds_for(const std::function<void()>& body) {
  const auto start = std::chrono::steady_clock::now();
  body();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void copy_often(const char* name, int times) {
  const libxstream::Stream stream(name);
  const libxstream::PinnedArray<int> values(25, stream);
  const DeviceArray<int> on_device(25);
  for (int copy = 0; copy < times; ++copy) on_device.upload(values, stream);
  stream.sync();
}

struct Track {
  std::string name;
  std::vector<json> slices;

  [[nodiscard]] long count(const std::string& slice_name) const {
    long calls = 0;
    for (const json& slice : slices)
      calls += slice["name"] == slice_name ? slice.value("/args/calls"_json_pointer, 1) : 0;
    return calls;
  }
  [[nodiscard]] const json& first(const std::string& slice_name) const {
    return slices.at(static_cast<std::size_t>(
        std::ranges::find_if(slices, [&](const json& slice) { return slice["name"] == slice_name; }) - slices.begin()));
  }
};

long start_of(const json& slice) { return std::lround(1000 * slice["ts"].get<double>()); }
long end_of(const json& slice) { return start_of(slice) + std::lround(1000 * slice["dur"].get<double>()); }

// Viewers drop a slice that overlaps another of its track without lying inside it.
std::multimap<std::string, Track> tracks_in(const std::filesystem::path& file) {
  std::map<int, Track> tracks;
  for (const json& event : json_in(file)) {
    if (event["name"] == "thread_name") tracks[event["tid"]].name = event["args"]["name"];
    if (event["ph"] == "X") tracks[event["tid"]].slices.push_back(event);
  }
  std::multimap<std::string, Track> named;
  for (auto& [id, track] : tracks) {
    std::ranges::sort(track.slices, {}, [](const json& slice) { return std::pair(start_of(slice), -end_of(slice)); });
    std::vector<long> open;
    for (const json& slice : track.slices) {
      while (!open.empty() && open.back() <= start_of(slice)) open.pop_back();
      EXPECT_TRUE(open.empty() || end_of(slice) <= open.back()) << slice;
      open.push_back(end_of(slice));
    }
    named.emplace(track.name, track);
  }
  return named;
}

TEST(Trace, HasATrackForEachThreadAndStream) {
  if (is_child()) {
    const libxstream::Stream stream(kOddName.c_str());
    const DeviceArray<float> value(std::vector{0.3F}, stream);
    libxstream::Kernel(kSpin, "spin").launch(stream, 1, value.data(), 1000000);
    stream.sync();
    std::jthread other([] {
      for (int round = 0; round < 3; ++round) copy_often("short-lived", 700);
    });
    return;
  }
  const TemporaryFolder folder;
  const std::string trace = folder.path() / "trace.json";
  EXPECT_EQ(rerun({"LIBXSTREAM_TRACE=" + trace, "LIBXSTREAM_CACHE=0", "OMPI_COMM_WORLD_RANK=3"}).err, "");
  const auto tracks = tracks_in(folder.path() / ("trace." + host_name() + ".3.json"));
  const std::string odd_name = kOddName.substr(0, kOddName.size() - 1) + "\uFFFD";
  for (const std::string& name :
       {odd_name, std::string("main thread"), std::string("thread"), std::string("short-lived")})
    ASSERT_EQ(tracks.count(name), 1U) << name;

  const Track &main = tracks.find("main thread")->second, &copies = tracks.find("short-lived")->second;
  for (const char* name : {"start: drivers", "start: context", "allocate: device memory", "compile: kernel 'spin'"})
    EXPECT_GE(main.count(name), 1) << name;
  EXPECT_EQ(tracks.find("thread")->second.count("libxstream_memcpy_h2d"), 2100);
  EXPECT_EQ(copies.count("h2d"), 2100);
  EXPECT_EQ(copies.first("h2d")["args"]["bytes"], 100);

  // On the host's clock, the kernel runs between its launch and the end of the wait for it.
  const json& kernel = tracks.find(odd_name)->second.first("kernel spin: spin");
  EXPECT_GT(kernel["dur"], 100);
  EXPECT_GE(start_of(kernel), start_of(main.first("libxstream_kernel_launch")));
  EXPECT_LE(end_of(kernel), end_of(main.first("libxstream_stream_sync")) + 100000);
}

TEST(Trace, ThatCannotBeWrittenCostsOneWarning) {
  if (is_child()) {
    rlimit limit{};
    ::getrlimit(RLIMIT_FSIZE, &limit);
    const rlimit small{300000, limit.rlim_max};
    if (std::getenv("XS_TEST_LIMIT") != nullptr) ::setrlimit(RLIMIT_FSIZE, &small);
    EXPECT_EQ(libxstream_finalize(), LIBXSTREAM_SUCCESS);  // which makes the file
    ::setrlimit(RLIMIT_FSIZE, &limit);                     // the driver has files of its own to write
    return copy_often("copies", 2000);
  }
  const TemporaryFolder folder;
  const std::string pipe = folder.path() / "pipe", limited = folder.path() / "limited.json";
  ASSERT_EQ(::mkfifo(pipe.c_str(), S_IRWXU), 0);
  const auto one_warning = testing::MatchesRegex("libxstream: warning: the trace [^\n]+\n");
  for (const std::string& path : {std::string("/proc/none/trace.json"), std::string("/dev/full"), pipe})
    EXPECT_THAT(rerun({"LIBXSTREAM_TRACE=" + path}).err, testing::AllOf(one_warning, HasSubstr(path)));
  EXPECT_THAT(rerun({"LIBXSTREAM_TRACE=" + limited, "XS_TEST_LIMIT=1"}).err, one_warning);
  EXPECT_LE(std::filesystem::file_size(limited), 300000U);
  EXPECT_GT(json_in(limited).size(), 1000U);
}

TEST(Trace, AndProfileOutliveAProcessThatOnlyListsTheDevices) {
  const TemporaryFolder folder;
  const std::string trace = folder.write("trace.json", "kept"), profile = folder.write("run.json", "kept");
  EXPECT_EQ(run({program_folder() / "xsinfo"}, {"LIBXSTREAM_TRACE=" + trace, "LIBXSTREAM_PROFILE=" + profile}).status,
            0);
  EXPECT_EQ(read_file(trace), "kept");
  EXPECT_EQ(read_file(profile), "kept");
}

TEST(Trace, IsValidAfterEveryAddition) {
  const TemporaryFolder folder;
  TraceFile file(folder.path() / "list", "1", 20);
  EXPECT_EQ(json_in(folder.path() / "list"), json({1}));
  file.append(",2,3");
  EXPECT_THROW(file.append(",4444444444444"), std::length_error);
  EXPECT_EQ(json_in(folder.path() / "list"), json({1, 2, 3}));
}

json row_of(const json& list, const char* key, const std::string& value) {
  const auto found = std::ranges::find_if(list, [&](const json& row) { return row[key] == value; });
  if (found == list.end()) throw std::runtime_error("no row for " + value + " in " + list.dump());
  return *found;
}

// Does nothing but call the library.
void run_every_kind_of_work() {
  const libxstream::Stream stream;
  const DeviceArray<float> value(std::vector{0.3F}, stream);
  const libxstream::Kernel spin(kSpin, "spin");
  for (int launch = 0; launch < 5; ++launch) spin.launch(stream, 1, value.data(), 2000000);
  const DeviceArray<double> block(std::vector{3.0}, stream);
  const DeviceArray<int> integers(std::vector{0, 1}, stream);
  EXPECT_EQ(c_calculate_norms(block.data(), 1, integers.data(), integers.data() + 1, value.data(), stream.get()), 0);
  for (int call = 0; call < 2; ++call) {
    EXPECT_LT(libsmm_acc_process(nullptr, integers.data(), 50, dbcsr_type_real_8, block.data(), block.data(),
                                 block.data(), 5, 13, 5, 80, 1, stream.get(), nullptr),
              0);
  }
  libxstream_profile_host_call("collocate", kOddName.c_str(), 1e-4);
  Scaling data(100);
  GSPar::Pattern::Map map(Scaling::kBody);
  data.bind(map);
  map.run<Instance>({100, 0});
  stream.sync();
}

TEST(Profile, AccountsForAColdJobsTimeInTheLibrary) {
  if (is_child()) return void(std::printf("seconds=%f\n", seconds_for(run_every_kind_of_work)));
  const TemporaryFolder folder;
  const std::string out =
      rerun({"LIBXSTREAM_PROFILE=" + (folder.path() / "run.json").string(), "LIBXSTREAM_CACHE=0"}).out;
  const double measured = std::stod(out.substr(out.find("seconds=") + 8));
  const json profile = json_in(folder.path() / "run.json");
  double all = 0, explained = 0;  // the second without what is only known by the name of the function
  for (const char* list : {"entries", "activities"}) {
    for (const json& row : profile[list]) {
      all += row["host_seconds"].get<double>();
      if (row.value("activity", "") != "call") explained += row["host_seconds"].get<double>();
    }
  }
  // Listing the tests has started the drivers, before the time was taken.
  const double earlier = row_of(profile["activities"], "name", "drivers")["host_seconds"];
  EXPECT_GT(explained - earlier, 0.9 * measured);
  EXPECT_LT(all - earlier, 1.05 * measured);
  EXPECT_NEAR(profile["inside_seconds"], all, 1e-3);
  for (const char* activity : {"start", "compile", "check", "allocate", "wait"})
    EXPECT_GT(row_of(profile["activities"], "activity", activity)["host_seconds"], 0);

  for (const char* routine : {"kernel", "norms", "map", "h2d"})
    EXPECT_GT(row_of(profile["entries"], "routine", routine)["seconds"], 0) << routine;
  const json spin = row_of(profile["entries"], "shape", "spin");
  EXPECT_EQ(spin["calls"], 5);
  EXPECT_THAT(spin["seconds"].get<double>(), testing::AllOf(testing::Gt(1e-3), testing::Lt(measured)));

  const json declined = row_of(profile["left_to_host"], "routine", "smm");
  EXPECT_EQ(declined["calls"], 2);
  EXPECT_EQ(declined["shape"], "5x13x5");
  EXPECT_EQ(declined["flops"], 2 * 50 * 2 * 5 * 13 * 5);
  EXPECT_THAT(declined["reason"].get<std::string>(), testing::StartsWith("the stack"));
  EXPECT_NEAR(row_of(profile["left_to_host"], "reason", "a\"}],\\")["seconds"], 1e-4, 1e-8);
}

// A wait that the program did not ask for would hang behind the gate.
TEST(Profile, TimesASampleOfShortCommandsAndWaitsForNone) {
  if (!is_child()) return void(rerun({"LIBXSTREAM_PROFILE=1"}));
  const libxstream::Stream stream;
  const DeviceArray<int> values(25);
  Gate gate(stream.get(), false);
  for (int call = 0; call < 1632; ++call) values.zero(stream);
  gate.open();
  stream.sync();
  const std::vector<UsageRow> rows = profile().snapshot();
  ASSERT_EQ(rows.size(), 1U);
  EXPECT_EQ(rows[0].totals.calls, 1632U);
  EXPECT_NEAR(static_cast<double>(rows[0].totals.samples), 32 + 1600 / 16.0, 5);
  EXPECT_GT(rows[0].totals.device_seconds, 0);
}

std::vector<libxstream::smm::Product> products_of(int size, bool is_mixed) {
  std::vector<libxstream::smm::Product> products;
  for (int entry = 0; entry < size; ++entry)
    products.push_back({is_mixed ? 1 + entry / 4 % 3 : 3, 2, 5, 15 * (entry % 7), 10 * (entry % 5), 6 * (entry / 4)});
  return products;
}

TEST(Record, SavesATypicalStackOfEachKind) {
  if (is_child()) {
    const libxstream::Stream stream;
    const DeviceArray<double> operand(std::vector(1000, 1.0), stream), c(std::vector(1000, 0.0), stream);
    for (int call = 0; call < 60; ++call) {
      const int size = call < 10 || call % 2 == 1 ? 2 : 300;
      std::vector<libxstream::smm::Offsets> offsets;
      for (const auto& product : products_of(size, false)) offsets.push_back({product.a, product.b, product.c});
      libxstream::smm::multiply({3, 2, 5}, LIBXSTREAM_B_TRANSPOSED,
                                DeviceArray<libxstream::smm::Offsets>(offsets, stream), operand.data(), operand.data(),
                                c.data(), stream);
      libxstream::smm::multiply<double>(products_of(size, true), LIBXSTREAM_B_TRANSPOSED, operand.data(),
                                        operand.data(), c.data(), stream);
    }
    return;
  }
  const TemporaryFolder folder;
  EXPECT_EQ(rerun({"LIBXSTREAM_RECORD=" + (folder.path() / "new/stacks").string()}).err, "");
  for (const bool is_mixed : {false, true}) {
    const auto recorded =
        apps::read_stack(folder.path() / "new/stacks" / (is_mixed ? "d-mixed-small-3.stack" : "d-3x2x5.stack"))
            .products;
    const auto expected = products_of(300, is_mixed);
    ASSERT_EQ(recorded.size(), expected.size());
    EXPECT_EQ(std::memcmp(recorded.data(), expected.data(), expected.size() * sizeof expected[0]), 0);
  }
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(folder.path() / "new/stacks")), 6);
  EXPECT_THAT(rerun({"LIBXSTREAM_RECORD=/proc/none"}).err, testing::MatchesRegex("[^\n]+stacks are not saved[^\n]+\n"));
}

TEST(Record, KeepsTheHeaviestKindsWithinItsMemoryAndSeldomFetches) {
  const StackEntries entries(100, {1, 1, 1, 0, 0, 0});
  StackSamples samples(3 * entries.size() * sizeof entries[0]);
  int fetches = 0;
  for (int round = 0; round < 1000; ++round) {
    for (const int kind : {2, 5, 1, 4, 3})
      samples.offer({std::to_string(kind), false, 100, 1.0 * kind}, [&] { return ++fetches, entries; });
  }
  std::vector<std::string> names;
  samples.for_each_file([&](const std::string& name, const std::string& /*text*/) { names.push_back(name); });
  EXPECT_THAT(names, testing::ElementsAre("3.stack", "4.stack", "5.stack"));
  EXPECT_LT(fetches, 100);
}

}  // namespace
}  // namespace xs::test
