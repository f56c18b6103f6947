#include "compat/gspar/patterns/reductions.hpp"

#include <algorithm>
#include <bit>

#include "compat/gspar/own_kernel.hpp"
#include "compat/gspar/patterns/pattern.hpp"

namespace xs::patterns {
namespace {

constexpr const char* kSumKernel = "xs_sum";

Reductions::Recipe recipe_of(const DeviceInfo& device, std::string_view file, std::size_t group,
                             std::string_view options) {
  ProgramSource source = new_source(device, "");
  source.options += options;
  source.text +=
      "typedef float xs_result;\n#define XS_TERM(x) (x)\n"
      "static inline float xs_combine(float xs_a, float xs_b) { return xs_a + xs_b; }\n";
  add_reduction(source, file, group, kSumKernel, "float");
  return {source, file, group, options};
}

Reductions::Recipe portable(const DeviceInfo& device, const Reductions::Problem& /*none*/, const Parameters& /*none*/) {
  // The kernel's tree needs a power of two.
  return recipe_of(device, "gspar/reduce_portable.cl", std::bit_floor(std::min(device.largest_group, kUsualGroup)),
                   device.quirks.aborts_in_optimized_reductions ? " -cl-opt-disable" : "");
}

Reductions::Recipe cpu(const DeviceInfo& device, const Reductions::Problem& /*none*/, const Parameters& /*none*/) {
  return recipe_of(device, "gspar/reduce_cpu.cl", 1, "");
}

}  // namespace

void add_reduction(ProgramSource& source, std::string_view file, std::size_t group, std::string_view name,
                   std::string_view type) {
  source.text += formatted("#define XS_KERNEL {}\n#define XS_INPUT {}\n#define XS_GROUP {}\n", name, type, group);
  source.add({file}).text += "#undef XS_KERNEL\n#undef XS_INPUT\n";
}

Variants<Reductions> Reductions::variants() {
  static constexpr Variant<Reductions> kTable[] = {{"portable", for_gpus, portable}, {"cpu", for_cpus, cpu}};
  return kTable;
}

// A batch of two. Each has a chunk of two unrolled rounds and a rest, and one that is shorter than a round or a group.
std::string Reductions::check(Stream& stream, Plan& plan) {
  constexpr cl_ulong kItems = 2, kChunks = 2, kChunk = 17 * kUsualGroup + 3, kCount = kChunk + 7;
  constexpr cl_ulong kFirst = 5, kStride = kFirst + kCount + 1;
  KnownValues terms, expected(kItems * kChunks);
  // All are positive, so that none can be lost unseen.
  for (cl_ulong at = 0; at < kItems * kStride; ++at) terms.emplace_back(1 + at % 11);
  const KnownArray from(stream, ElementType::real4, terms);
  const KnownArray to(stream, ElementType::real4, KnownValues(expected.size(), -1));
  for (const cl_int folds : {0, 1}) {
    gspar::launch_own(stream, plan.program, kSumKernel, {2, {kChunks * plan.group, kItems, 1}, {plan.group, 1, 1}},
                      from, kStride, kFirst, kCount, kChunk, to, kChunks, folds);
    for (cl_ulong item = 0; item < kItems; ++item) {
      for (cl_ulong at = 0; at < kCount; ++at)
        expected[item * kChunks + at / kChunk] += terms[item * kStride + kFirst + at];
    }
  }
  return to.mismatch(expected);
}

}  // namespace xs::patterns
