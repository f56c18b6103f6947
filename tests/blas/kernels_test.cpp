// How a product finds its kernel, and how that is tuned.
#include "blas/kernels.hpp"

#include "blas/blas.hpp"
#include "support/blas_case.hpp"
#include "support/device.hpp"
#include "support/tools.hpp"

namespace xs::test {
namespace {

TEST(GemmKernels, EveryDefaultAndShippedEntryIsValid) {
  for (const Variant<blas::Gemm>& variant : blas::Gemm::variants()) {
    for (const ElementType type : kElementTypes) {
      for (const blas::SizeClass size : blas::kSizeClasses) {
        const blas::Gemm::Problem problem{type, size};
        EXPECT_EQ(violation(variant.space(reference_device(), problem), variant.defaults(reference_device(), problem)),
                  "")
            << variant.name;
      }
    }
  }
  for (const ParameterEntry& entry : parameter_sources().back().entries()) {
    if (entry.family != std::string(blas::Gemm::kName)) continue;
    EXPECT_EQ(validate_entry<blas::Gemm>(entry), "");
  }
}

TEST(GemmKernels, TunedEntriesComeFirstAndBadOnesAreSkipped) {
  DeviceInfo hopper = reference_device();
  const auto entry = [](const char* problem, const char* variant, Parameters parameters) {
    return ParameterEntry{"sm_90", "gemm", "d", problem, variant, std::move(parameters)};
  };
  const std::vector<ParameterSource> sources = {
      {"tuned",
       {entry("large", "tensor", {{"stages", 77}}), entry("small", "tensor", {{"stages", 2}}),
        entry("large", "portable", {{"depth", 16}}), entry("large", "tensor", {{"stages", 5}})}}};
  const auto first = [&](const char* forced) {
    return candidates_for<blas::Gemm>(hopper, {}, forced, &sources).front();
  };
  EXPECT_EQ(first("").parameters.at("stages"), 5);
  EXPECT_EQ(first("portable").parameters.at("depth"), 16);
  EXPECT_EQ(first("async").origin, "default");
  hopper.nvidia_sm = 89;
  EXPECT_EQ(first("").variant, "async");
}

TEST(GemmKernels, AnEntryOfNoClassIsReported) {
  if (is_child()) return static_cast<void>(device().state<blas::Kernels>());
  const TemporaryFolder folder;
  const std::string file = folder.write("mine.json", parameters_as_json({{"*", "gemm", "d", "huge", "cpu", {}}}));
  EXPECT_THAT(rerun({"LIBXSTREAM_PARAMS=" + file}).err, testing::HasSubstr("skipped: 'd huge' is no type and class"));
}

DeviceInfo nvidia_card(int sm, std::size_t static_kibibytes) {
  DeviceInfo card = reference_device();
  card.nvidia_sm = sm;
  card.local_memory = 48 << 10;
  card.static_local_memory = static_kibibytes << 10U;
  return card;
}

// The most that kernels/blas/gemm_tensor.cl declares, in any layout.
std::size_t local_bytes(const Choice& choice, ElementType type) {
  const Parameters& p = choice.parameters;
  const blas::GemmTile tile = find_variant<blas::Gemm>("tensor")->recipe(reference_device(), {type}, p).tile;
  return static_cast<std::size_t>((tile.rows + tile.columns) * (p.at("depth") + 4) * p.at("stages")) * size_of(type);
}

TEST(GemmKernels, TensorCoresAreUsedWithinTheLocalMemoryThatIsReported) {
  for (const ElementType type : {ElementType::real8, ElementType::complex8}) {
    for (const blas::SizeClass size : blas::kSizeClasses) {
      for (const int sm : {80, 90}) {
        const auto first = candidates_for<blas::Gemm>(nvidia_card(sm, 48), {type, size}, "").front();
        EXPECT_EQ(first.variant, "tensor");
        EXPECT_LE(local_bytes(first, type), 48U << 10U);
      }
      const auto all = candidates_for<blas::Gemm>(nvidia_card(90, 227), {type, size}, "");
      const auto other = std::ranges::find_if(all, [](const auto& one) { return one.variant != "tensor"; });
      EXPECT_LE(local_bytes(*std::prev(other), type), 48U << 10U);
    }
  }
}

TEST(GemmKernels, TensorVariantCanBeForcedOnLaterCards) {
  EXPECT_EQ(candidates_for<blas::Gemm>(nvidia_card(100, 48), {}, "tensor").front().variant, "tensor");
}

using GemmTuning = ToolTest;

TEST_F(GemmTuning, InstallsAWinnerThatExportsAndImports) {
  const nlohmann::json result =
      json_of({"xstune", "gemm", "small", "--budget", "1s", "--workers", "1", "--save-all"})["results"].at(0);
  EXPECT_EQ(result["family"], "gemm");
  EXPECT_LT(result["error"], 1e-14);
  EXPECT_EQ(tool({"xstune", "export", file("mine.json")}).status, 0);
  const ParameterEntries entries = read_parameters(file("mine.json"));
  const std::vector<ParameterSource> sources = {{"tuned", entries}};
  const Choice first =
      candidates_for<blas::Gemm>(device().info(), {ElementType::real8, blas::SizeClass::small}, "", &sources).front();
  EXPECT_EQ(first.origin, "tuned");
  EXPECT_EQ(result["parameters"], xs::describe(first.parameters));
  EXPECT_EQ(tool({"xstune", "import", file("mine.json")}).status, 0);
  for (const char* mistake : {"huge", "--type=q", "--variant=nonesuch"})
    EXPECT_EQ(tool({"xstune", "gemm", mistake}).status, 2) << mistake;
}

}  // namespace
}  // namespace xs::test
