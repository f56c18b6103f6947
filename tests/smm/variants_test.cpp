#include "smm/variants.hpp"

#include <sstream>

#include "support/process.hpp"
#include "support/stacks.hpp"

namespace xs::test {
namespace {

using testing::HasSubstr;

DeviceInfo imagined(DeviceKind kind, int nvidia_sm, int vector_bytes = 4) {
  DeviceInfo info;
  info.kind = kind;
  info.nvidia_sm = nvidia_sm;
  info.vector_bytes = vector_bytes;
  info.compute_units = 100;
  info.largest_group = 1024;
  info.has_fp64 = info.has_int64_atomics = true;
  return info;
}

TEST(Variants, EachDeviceGetsTheOneMeantForIt) {
  const auto first = [](const DeviceInfo& info, std::string_view forced = "") {
    return rank_variants<smm::Stacks>(info, smm::Problem{}, forced).front()->name;
  };
  EXPECT_EQ(first(imagined(DeviceKind::gpu, 90)), "tensor");
  EXPECT_EQ(first(imagined(DeviceKind::gpu, 80)), "tensor");
  EXPECT_EQ(first(imagined(DeviceKind::gpu, 89)), "portable");
  EXPECT_EQ(first(imagined(DeviceKind::gpu, 89), "tensor"), "tensor");
  EXPECT_EQ(first(imagined(DeviceKind::gpu, 70), "tensor"), "portable");
  EXPECT_EQ(first(imagined(DeviceKind::gpu, 0)), "portable");
  EXPECT_EQ(first(imagined(DeviceKind::cpu, 0)), "cpu");
}

void expect_defaults_in_space(const DeviceInfo& info, const smm::Problem& problem) {
  for (const Variant<smm::Stacks>* variant : rank_variants<smm::Stacks>(info, problem, "")) {
    const ParameterSpace space = variant->space(info, problem);
    const Parameters defaults = variant->defaults(info, problem);
    ASSERT_EQ(defaults.size(), space.size());
    for (const auto& [name, value] : defaults) {
      ASSERT_THAT(space.at(name), testing::Contains(value)) << variant->name << ' ' << describe(problem) << ' ' << name;
    }
  }
}

TEST(Variants, DefaultsLieInTheirSpace) {
  const std::array extents = {1, 2, 3, 5, 8, 9, 13, 17, 23, 26, 32, 33, 45, 64, 80, 100, 1000, smm::kLargestExtent};
  for (const DeviceInfo& info : {imagined(DeviceKind::gpu, 90), imagined(DeviceKind::gpu, 80),
                                 imagined(DeviceKind::cpu, 0, 16), imagined(DeviceKind::cpu, 0, 64)}) {
    for (const ElementType type : kElementTypes) {
      expect_defaults_in_space(info, {type, smm::StackKind::mixed_small});
      expect_defaults_in_space(info, {type, smm::StackKind::mixed_large});
      for (const int m : extents) {
        for (const int n : extents) {
          for (const int k : {1, 5, 23, 100})
            expect_defaults_in_space(info, {type, smm::StackKind::uniform, {m, n, k}});
        }
      }
    }
  }
}

// What can be shown of GPU code without a GPU: that it compiles, to the instruction that it is meant to use.
std::string assembly_of(const Variant<smm::Stacks>& variant, const DeviceInfo& info, const smm::Problem& problem,
                        const std::vector<std::string>& target) {
  const ProgramSource source = variant.recipe(info, problem, variant.defaults(info, problem)).source;
  const TemporaryFolder folder;
  std::vector<std::string> command = {"clang",
                                      "-cl-std=CL1.2",
                                      "-cl-no-stdinc",
                                      "-include",
                                      "opencl-c.h",
                                      "-O1",
                                      "-S",
                                      "-o",
                                      "-",
                                      folder.write("kernel.cl", source.text)};
  command.insert(command.end(), target.begin(), target.end());
  std::istringstream options(source.options);
  for (std::string option; options >> option;) command.push_back(option);
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

TEST(Variants, GpuKernelsCompileForNvidiaAndAmd) {
  if (run({"clang", "--version"}).status != 0) GTEST_SKIP() << "clang is not installed";
  const std::vector<std::string> ptx = {"-target", "nvptx64-nvidia-nvcl", "-march=sm_80"};
  const std::vector<std::string> gcn = {"-target", "amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib"};
  for (const smm::Problem& problem : {smm::Problem{ElementType::real8, smm::StackKind::uniform, {23, 23, 23}},
                                      smm::Problem{ElementType::complex8, smm::StackKind::mixed_large}}) {
    EXPECT_THAT(assembly_of(smm::kTensorVariant, imagined(DeviceKind::gpu, 90), problem, ptx), HasSubstr("m16n8k4"));
    EXPECT_THAT(assembly_of(smm::kTensorVariant, imagined(DeviceKind::gpu, 80), problem, ptx),
                testing::AllOf(HasSubstr("m8n8k4"), testing::Not(HasSubstr("m16n8k4"))));
    EXPECT_THAT(assembly_of(smm::kPortableVariant, imagined(DeviceKind::gpu, 0), problem, gcn),
                HasSubstr("global_atomic_add_f64"));
  }
}

TEST(Variants, AmdAddsNativelyInBothPrecisions) {
  if (run({"clang", "--version"}).status != 0) GTEST_SKIP() << "clang is not installed";
  // An older clang knows no gfx950, so it gets that card's macro on another one.
  for (const char* card : {"-D__gfx90a__", "-D__gfx950__"}) {
    for (const ElementType type : {ElementType::real4, ElementType::real8}) {
      EXPECT_THAT(assembly_of(smm::kPortableVariant, imagined(DeviceKind::gpu, 0), {type, smm::StackKind::mixed_small},
                              {"-target", "amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib", "-U__gfx90a__", card}),
                  HasSubstr(is_double(type) ? "global_atomic_add_f64" : "global_atomic_add_f32"));
    }
  }
}

TEST(Variants, IntelAddsNatively) {
  if (run({"/usr/bin/env", "ocloc", "--help"}).status != 0) GTEST_SKIP() << "ocloc is not installed";
  DeviceInfo intel = imagined(DeviceKind::gpu, 0);
  intel.platform = "Intel(R) OpenCL Graphics";
  intel.has_float_atomics = true;
  const TemporaryFolder folder;
  for (const ElementType type : {ElementType::real4, ElementType::real8}) {
    const smm::Problem problem{type, smm::StackKind::mixed_small};
    const Variant<smm::Stacks>& variant = smm::kPortableVariant;
    const ProgramSource source = variant.recipe(intel, problem, variant.defaults(intel, problem)).source;
    const std::string text = source.text + "#ifdef COMPARE_AND_SWAP\n#error\n#endif\n";
    const Outcome outcome = run({"/usr/bin/env", "ocloc", "compile", "-device", "pvc", "-out_dir", folder.path(),
                                 "-file", folder.write("add.cl", text), "-options", source.options});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  }
}

}  // namespace
}  // namespace xs::test
