// How a product finds its kernel, and how that is tuned.
#include "blas/kernels.hpp"

#include "blas/blas.hpp"
#include "support/blas_case.hpp"
#include "support/device.hpp"
#include "support/tools.hpp"

namespace xs::test {
namespace {

using blas::GemmProblem;

// It compiles, and computes nothing.
class IdleVariant final : public blas::GemmVariant {
 public:
  [[nodiscard]] std::string_view name() const override { return "idle"; }
  [[nodiscard]] std::string unsupported_reason(const DeviceInfo&, const GemmProblem&) const override { return ""; }
  [[nodiscard]] bool is_preferred(const DeviceInfo&) const override { return true; }
  [[nodiscard]] ParameterSpace space(const DeviceInfo&, const GemmProblem&) const override { return {}; }
  [[nodiscard]] Parameters defaults(const DeviceInfo&, const GemmProblem&) const override { return {}; }
  [[nodiscard]] bool is_promising(const DeviceInfo&, const GemmProblem&, const Parameters&) const override {
    return true;
  }
  [[nodiscard]] blas::Tiling tiling(const Parameters&) const override { return {8, 8, 1}; }

 private:
  void add_kernel(ProgramSource& source, const DeviceInfo&, const blas::OperandForm&) const override {
    source.text += "kernel void gemm(GEMM_ARGUMENTS) {}";
  }
};

TEST(GemmKernels, AWrongVariantIsReplacedOrRefusedWithNothingWritten) {
  const IdleVariant idle;
  const std::array<const blas::GemmVariant*, 2> variants = {
      &idle, gemm_candidates(blas::gemm_variants(), device().info(), {}, "").front().variant};
  Stream& stream = *device().default_stream();
  const BlasCase given(every_form(Routine::trsm, ElementType::real8, 140, 5, 1)[0]);
  given.check_on_device(stream, [&](const std::array<void*, 3>& operands) {
    const blas::Call call = given.call_on(operands);
    // The solve's first launch needs no GEMM. Had it run, the second attempt would not start from B.
    blas::Kernels alone(device(), std::span(variants).first(1), "");
    EXPECT_THAT([&] { blas::run(stream, alone, call); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("failed its first-use check")));
    blas::Kernels with_another(device(), variants, "");
    blas::run(stream, with_another, call);
  });
}

TEST(GemmKernels, EveryDefaultAndShippedEntryIsValid) {
  for (const blas::GemmVariant* variant : blas::gemm_variants()) {
    for (const ElementType type : kElementTypes) {
      for (const blas::SizeClass size : blas::kSizeClasses) {
        const GemmProblem problem{type, size};
        EXPECT_EQ(
            violation(variant->space(reference_device(), problem), variant->defaults(reference_device(), problem)), "")
            << variant->name();
      }
    }
  }
  for (const ParameterEntry& entry : parameter_sources().back().entries()) {
    if (entry.family != blas::kGemmFamily) continue;
    EXPECT_EQ(blas::validate_gemm_entry(entry), "");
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
    return gemm_candidates(blas::gemm_variants(), hopper, {}, forced, sources).front().choice;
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
std::size_t local_bytes(const blas::GemmCandidate& candidate, ElementType type) {
  const Parameters& p = candidate.choice.parameters;
  const blas::Tiling tile = candidate.variant->tiling(p);
  return static_cast<std::size_t>((tile.rows + tile.columns) * (p.at("depth") + 4) * p.at("stages")) * size_of(type);
}

TEST(GemmKernels, TensorCoresAreUsedWithinTheLocalMemoryThatIsReported) {
  for (const ElementType type : {ElementType::real8, ElementType::complex8}) {
    for (const blas::SizeClass size : blas::kSizeClasses) {
      for (const int sm : {80, 90}) {
        const auto first = gemm_candidates(blas::gemm_variants(), nvidia_card(sm, 48), {type, size}, "").front();
        EXPECT_EQ(first.choice.variant, "tensor");
        EXPECT_LE(local_bytes(first, type), 48U << 10U);
      }
      const auto all = gemm_candidates(blas::gemm_variants(), nvidia_card(90, 227), {type, size}, "");
      const auto other = std::ranges::find_if(all, [](const auto& one) { return one.choice.variant != "tensor"; });
      EXPECT_LE(local_bytes(*std::prev(other), type), 48U << 10U);
    }
  }
}

TEST(GemmKernels, TensorVariantCanBeForcedOnLaterCards) {
  EXPECT_EQ(gemm_candidates(blas::gemm_variants(), nvidia_card(100, 48), {}, "tensor").front().choice.variant,
            "tensor");
}

using GemmTuning = ToolTest;

TEST_F(GemmTuning, InstallsAWinnerThatExportsAndImports) {
  const nlohmann::json result =
      json_of({"xstune", "gemm", "small", "--budget", "1s", "--workers", "1"})["results"].at(0);
  EXPECT_EQ(result["family"], "gemm");
  EXPECT_LT(result["error"], 1e-14);
  EXPECT_EQ(tool({"xstune", "export", file("mine.json")}).status, 0);
  const ParameterEntries entries = read_parameters(file("mine.json"));
  const blas::GemmCandidate first =
      gemm_candidates(blas::gemm_variants(), device().info(), {ElementType::real8, blas::SizeClass::small}, "",
                      {{"tuned", entries}})
          .front();
  EXPECT_EQ(first.choice.origin, "tuned");
  EXPECT_EQ(result["parameters"], xs::describe(first.choice.parameters));
  EXPECT_EQ(tool({"xstune", "import", file("mine.json")}).status, 0);
  for (const char* mistake : {"huge", "--type=q", "--variant=nonesuch"})
    EXPECT_EQ(tool({"xstune", "gemm", mistake}).status, 2) << mistake;
}

}  // namespace
}  // namespace xs::test
