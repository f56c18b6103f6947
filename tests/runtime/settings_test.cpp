#include "runtime/settings.hpp"

#include <gmock/gmock.h>

#include "runtime/device/device_selection.hpp"

namespace xs {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Settings with(const Environment& variables) { return read_settings(variables); }

TEST(Settings, CacheFolderFollowsTheUsualRules) {
  EXPECT_EQ(with({{"HOME", "/h"}}).cache_folder, "/h/.cache/libxstream");
  EXPECT_EQ(with({{"HOME", "/h"}, {"XDG_CACHE_HOME", "/x"}}).cache_folder, "/x/libxstream");
  EXPECT_EQ(with({{"HOME", "/h"}, {"LIBXSTREAM_CACHE", "/c"}}).cache_folder, "/c");
  EXPECT_EQ(with({{"HOME", "/h"}, {"LIBXSTREAM_CACHE", "0"}}).cache_folder, "");
  EXPECT_EQ(with({}).cache_folder, "");
}

TEST(Settings, ProfileIsPrintedOrSaved) {
  EXPECT_TRUE(with({{"LIBXSTREAM_PROFILE", "1"}}).print_profile);
  EXPECT_EQ(with({{"LIBXSTREAM_PROFILE", "0"}}).profile_file, "");
  EXPECT_EQ(with({{"LIBXSTREAM_PROFILE", "run.json"}}).profile_file, std::filesystem::current_path() / "run.json");
}

TEST(Settings, ALevelIsNeverTheNameOfAFile) {
  for (const char* level : {"2", "-1", "on"}) {
    const Settings read =
        with({{"LIBXSTREAM_PROFILE", level}, {"LIBXSTREAM_TRACE", level}, {"LIBXSTREAM_RECORD", "0"}});
    EXPECT_TRUE(read.print_profile);
    EXPECT_EQ(read.profile_file / read.trace_file / read.record_folder, "");
    EXPECT_THAT(read.complaints, testing::ElementsAre(testing::HasSubstr("give a path")));
  }
}

TEST(Settings, BadValueIsNamedAndIgnored) {
  const Settings read = with({{"LIBXSTREAM_VERBOSE", "loud"}, {"LIBXSTREAM_DBCSR_OPENMP", "maybe"}});
  EXPECT_THAT(read.complaints, ElementsAre(HasSubstr("VERBOSE=loud"), HasSubstr("OPENMP=maybe")));
  EXPECT_TRUE(read.dbcsr_has_openmp);
}

TEST(Settings, RankComesFromTheLauncher) {
  EXPECT_EQ(with({{"OMPI_COMM_WORLD_RANK", "3"}}).rank.value().index, 3);
  const Rank rank =
      with({{"SLURM_PROCID", "6"}, {"SLURM_STEP_ID", "0"}, {"SLURM_NTASKS", "8"}, {"SLURM_LOCALID", "2"}}).rank.value();
  EXPECT_EQ(std::pair(rank.index, rank.count), std::pair(6, 8));
  EXPECT_FALSE(with({{"SLURM_PROCID", "0"}}).rank);
}

TEST(Settings, EveryLauncherTellsTheRankOnTheNode) {
  // What an mpirun inside a Slurm job inherits from its daemon.
  const Environment stale = {{"SLURM_PROCID", "1"}, {"SLURM_LOCALID", "0"}, {"SLURM_STEP_ID", "0"}};
  for (const auto& [global, local] : {std::pair("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK"),
                                      {"PMI_RANK", "MPI_LOCALRANKID"},
                                      {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_LOCAL_RANK"},
                                      {"MVP_COMM_WORLD_RANK", "MVP_COMM_WORLD_LOCAL_RANK"},
                                      {"PALS_RANKID", "PALS_LOCAL_RANKID"},
                                      {"SLURM_PROCID", "SLURM_LOCALID"}}) {
    Environment variables = {{global, "6"}, {local, "3"}};
    variables.insert(stale.begin(), stale.end());
    EXPECT_EQ(with(variables).rank.value().index, 6) << global;
    EXPECT_EQ(with(variables).local_rank, 3) << local;
    EXPECT_EQ(with({{local, "3"}}).local_rank, 3) << local;
  }
  EXPECT_EQ(with({{"PMI_RANK", "5"}, {"SLURM_PROCID", "0"}, {"SLURM_LOCALID", "0"}}).local_rank, 5);
  EXPECT_EQ(with({{"PMIX_RANK", "5"}, {"SLURM_PROCID", "5"}, {"SLURM_LOCALID", "1"}}).local_rank, 1);
}

TEST(Settings, UpstreamsVariablesAreObeyedOrNamed) {
  EXPECT_EQ(with({{"ACC_OPENCL_VERBOSE", "2"}}).verbosity, 2);
  EXPECT_EQ(with({{"ACC_OPENCL_VERBOSE", "-1"}}).verbosity, 3);
  EXPECT_EQ(with({{"ACC_OPENCL_VERBOSE", "2"}, {"LIBXSTREAM_VERBOSE", "0"}}).verbosity, 0);
  const Settings read = with({{"ACC_OPENCL_DEVICE", "1"}, {"ACC_OPENCL_DEVSPLIT", "2"}, {"OPENCL_LIBSMM_SMM_BS", "8"}});
  EXPECT_THAT(read.complaints,
              ElementsAre(HasSubstr("ACC_OPENCL_DEVSPLIT has no effect"), HasSubstr("OPENCL_LIBSMM_SMM_BS has no")));
}

std::vector<DeviceInfo> workstation() {
  const auto make = [](const char* name, const char* vendor, DeviceKind kind, std::size_t gibibytes, bool fp64) {
    DeviceInfo info;
    info.name = name;
    info.vendor = vendor;
    info.kind = kind;
    info.memory = gibibytes << 30U;
    info.has_fp64 = fp64;
    return info;
  };
  std::vector devices = {make("Xeon", "GenuineIntel", DeviceKind::cpu, 512, true),
                         make("Iris", "Intel", DeviceKind::gpu, 256, false),
                         make("gfx90a", "Advanced Micro Devices, Inc.", DeviceKind::gpu, 64, true),
                         make("H100", "NVIDIA", DeviceKind::gpu, 80, true)};
  rank_devices(devices);
  return devices;
}

std::vector<std::string> visible(const std::map<std::string, std::string>& variables) {
  const std::vector<DeviceInfo> devices = workstation();
  std::vector<std::string> names;
  for (const std::size_t index : select_devices(devices, with(variables)).visible) names.push_back(devices[index].name);
  return names;
}

TEST(DeviceSelection, OnlyDevicesLikeTheFirstAreUsedUnasked) {
  EXPECT_THAT(visible({}), ElementsAre("H100"));
  EXPECT_THAT(visible({{"ACC_OPENCL_DEVTYPE", "gpu"}}), ElementsAre("H100"));
  EXPECT_THAT(visible({{"LIBXSTREAM_DEVTYPE", "gpu"}}), ElementsAre("H100", "gfx90a", "Iris"));
}

TEST(DeviceSelection, CardThatTwoPlatformsOfferCountsOnce) {
  std::vector<DeviceInfo> devices(4, workstation().front());
  for (std::size_t index = 0; index < devices.size(); ++index) {
    devices[index].platform = index < 2 ? "NVIDIA CUDA" : "Portable Computing Language";
    devices[index].pci_address = index % 2 == 0 ? "0000:3b:00.0" : "0000:5e:00.0";
  }
  EXPECT_THAT(select_devices(devices, with({})).visible, ElementsAre(0, 1));
  EXPECT_THAT(select_devices(devices, with({{"LIBXSTREAM_DEVTYPE", "gpu"}})).visible, ElementsAre(0, 1));
  EXPECT_THAT(select_devices(devices, with({{"LIBXSTREAM_VENDOR", "portable"}})).visible, ElementsAre(2, 3));
}

TEST(DeviceSelection, UpstreamsVariablesNarrowTheListUnlessOursAreSet) {
  EXPECT_THAT(visible({{"ACC_OPENCL_DEVICE", "1"}}), ElementsAre("gfx90a"));
  EXPECT_THAT(visible({{"ACC_OPENCL_DEVTYPE", "CPU"}}), ElementsAre("Xeon"));
  EXPECT_THAT(visible({{"ACC_OPENCL_VENDOR", "Intel"}}), ElementsAre("Iris"));
  EXPECT_THAT(visible({{"ACC_OPENCL_DEVICE", "1"}, {"LIBXSTREAM_DEVICE", "2"}}), ElementsAre("Iris"));
  EXPECT_THAT(select_devices(workstation(), with({{"ACC_OPENCL_DEVICE", "9"}})).why_none,
              HasSubstr("ACC_OPENCL_DEVICE=9"));
}

TEST(DeviceSelection, VariablesNarrowTheList) {
  EXPECT_THAT(visible({{"LIBXSTREAM_DEVTYPE", "CPU"}}), ElementsAre("Xeon"));
  EXPECT_THAT(visible({{"LIBXSTREAM_DEVTYPE", "all"}}), ElementsAre("H100", "gfx90a", "Iris", "Xeon"));
  EXPECT_THAT(visible({{"LIBXSTREAM_VENDOR", "amd"}}), ElementsAre("gfx90a"));
  EXPECT_THAT(visible({{"LIBXSTREAM_DEVICE", "3"}}), ElementsAre("Xeon"));
  EXPECT_THAT(visible({{"LIBXSTREAM_DEVICE", "h100"}}), ElementsAre("H100"));
  EXPECT_THAT(visible({{"LIBXSTREAM_VENDOR", "intel"}, {"LIBXSTREAM_DEVICE", "0"}}), ElementsAre("Iris"));
}

TEST(DeviceSelection, EmptyListNamesTheVariable) {
  const Selection selection = select_devices(workstation(), with({{"LIBXSTREAM_DEVICE", "9"}}));
  EXPECT_TRUE(selection.visible.empty());
  EXPECT_THAT(selection.why_none, HasSubstr("LIBXSTREAM_DEVICE=9"));
}

TEST(DeviceSelection, LoneCpuIsUnaskedUnlessNamed) {
  const std::vector<DeviceInfo> laptop = {workstation().back()};
  EXPECT_TRUE(select_devices(laptop, with({})).is_unasked_cpu);
  EXPECT_FALSE(select_devices(laptop, with({{"LIBXSTREAM_DEVTYPE", "cpu"}})).is_unasked_cpu);
}

}  // namespace
}  // namespace xs
