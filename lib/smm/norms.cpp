#include "smm/norms.hpp"

#include "select/known_answer.hpp"
#include "smm/arguments.hpp"

namespace xs::smm {
namespace {

template <int kGroup>
Norms::Recipe recipe(const DeviceInfo& /*device*/, const Norms::Problem& /*problem*/, const Parameters& /*none*/) {
  return {ProgramSource().add({"smm/norms.cl"}).define("GROUP", kGroup), kGroup};
}

}  // namespace

Variants<Norms> Norms::variants() {
  static constexpr Variant<Norms> kTable[] = {{"portable", for_gpus, recipe<64>}, {"cpu", for_cpus, recipe<1>}};
  return kTable;
}

Norms::Plan::Plan(const Selected<Norms>& selected, const cl::Program& program)
    : choice(selected.choice),
      group(selected.recipe.group),
      kernel(program, "squared_norms", selected.recipe.source.label) {}

void Norms::Plan::launch(Stream& stream, int count, const NormArrays& arrays) {
  kernel.launch(stream, {static_cast<std::size_t>(count), static_cast<std::size_t>(group)}, nullptr,
                Array(arrays.data, sizeof(double)), Array(arrays.offsets, sizeof(int)),
                Array(arrays.lengths, sizeof(int)), Array(arrays.norms, sizeof(float)));
}

std::string Norms::check(Stream& stream, Plan& plan) {
  const std::vector<int> offsets = {7, 0, 5, 1}, lengths = {200, 3, 0, 64};
  KnownValues values, expected(offsets.size());
  for (long at = 0; at < 210; ++at) values.push_back(whole_number(ElementType::real8, at, 0, 0));
  for (std::size_t block = 0; block < offsets.size(); ++block) {
    for (int at = 0; at < lengths[block]; ++at)
      expected[block] += std::norm(values[static_cast<std::size_t>(long{offsets[block]} + at)]);
  }
  const KnownArray data(stream, ElementType::real8, values), starts(stream, offsets), sizes(stream, lengths);
  const KnownArray norms(stream, ElementType::real4, KnownValues(offsets.size(), -1));
  plan.launch(stream, static_cast<int>(offsets.size()), {data.view(), starts.view(), sizes.view(), norms.view()});
  return norms.mismatch(expected);
}

void squared_norms(Stream& stream, Selector<Norms>& selector, int count, const NormArrays& arrays) {
  if (!has_work({1, 1, 1}, count)) return;
  check_array(stream, arrays.data, sizeof(double), 0, "the matrix");
  check_array(stream, arrays.offsets, sizeof(int), count, "the list of offsets");
  check_array(stream, arrays.lengths, sizeof(int), count, "the list of lengths");
  check_array(stream, arrays.norms, sizeof(float), count, "the list of norms");
  const auto plan = selector.get({});
  CountedCall counted(is_profiling()
                          ? profile().usage({"norms", stream.device().info().name, "d", "", plan->choice.variant})
                          : nullptr);
  plan->launch(stream, count, arrays);
  counted.commit({.entries = static_cast<double>(count)});
}

}  // namespace xs::smm
