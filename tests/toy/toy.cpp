#include "toy/toy.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <set>

#include "select/known_answer.hpp"

namespace xs::test {
namespace {

// The library's kernels are files under kernels/, which ProgramSource::add() appends.
constexpr const char* kKernel = R"(
kernel void toy(global const real* in, long in_at, global real* out, long out_at, int count) {
  const int item = get_global_id(0), items = get_global_size(0), each = (count + items - 1) / items;
  for (int step = 0; step < each; ++step) {
    const int at = IS_INTERLEAVED ? step * items + item : item * each + step;
    if (at < count) out[out_at + at] = FACTOR * in[in_at + at] + 1;
  }
})";

bool has_fault(const Toy::Problem& problem, const Parameters& parameters, int x, int y) {
  return problem.name == "faulty" && parameters.at("x") == x && parameters.at("y") == y;
}

// The parameters stay out of the source where they can, which saves the tests a compilation for each.
template <bool kIsInterleaved>
Toy::Recipe recipe(const DeviceInfo& device, const Toy::Problem& problem, const Parameters& parameters) {
  static std::set<std::tuple<ElementType, int, int>> seen;
  if (problem.name == "slow" && seen.emplace(problem.type, parameters.at("x"), parameters.at("y")).second)
    ::usleep(400000);
  Toy::Recipe made{{}, {static_cast<std::size_t>(parameters.at("x") * parameters.at("y") * parameters.at("z")), 1}};
  made.source.add({"common/elements.cl"}).text += kKernel;
  made.source.define("REAL_BITS", 8L * real_bytes(problem.type)).define("PARTS", 1);
  const bool is_miscompiled = kIsInterleaved && std::getenv("XS_TOY_MISCOMPILED") != nullptr;
  made.source.define("IS_INTERLEAVED", kIsInterleaved).define("FACTOR", is_miscompiled ? 3 : 2);
  if (has_fault(problem, parameters, 2, 2)) made.source.text += "\n#error it does not compile\n";
  if (has_fault(problem, parameters, 3, 2)) {
    made.grid.group_size = 2 * device.largest_group;
    made.source.define("IS_TOO_WIDE", 1);  // a program of its own, so that it gets a first-use check of its own
  }
  return made;
}

Support everywhere(const DeviceInfo& /*device*/, const Toy::Problem& /*problem*/) { return {true}; }

ParameterSpace space(const DeviceInfo& /*device*/, const Toy::Problem& /*problem*/) {
  return {{"x", values_up_to(6)}, {"y", values_up_to(6)}, {"z", values_up_to(3)}};
}

Parameters defaults(const DeviceInfo& /*device*/, const Toy::Problem& /*problem*/) {
  return {{"x", 1}, {"y", 1}, {"z", 1}};
}

constexpr int kKnownCount = 13;

}  // namespace

Variants<Toy> Toy::variants() {
  static constexpr Variant<Toy> kTable[] = {{.name = "interleaved",
                                             .support = everywhere,
                                             .recipe = recipe<true>,
                                             .space = space,
                                             .defaults = defaults,
                                             .launch_parameter = "z"},
                                            {.name = "linear",
                                             .support = everywhere,
                                             .recipe = recipe<false>,
                                             .space = space,
                                             .defaults = defaults,
                                             .launch_parameter = "z"}};
  return kTable;
}

std::optional<Toy::Problem> Toy::parse(ElementType type, std::string_view text) {
  const bool is_known = text == "plain" || text == "faulty" || text == "noisy" || text == "slow";
  return is_known && !is_complex(type) ? std::optional(Problem{type, std::string(text)}) : std::nullopt;
}

std::string Toy::check(Stream& stream, Plan& plan) {
  KnownValues values, expected;
  for (int at = 0; at < kKnownCount; ++at)
    expected.push_back(2.0 * values.emplace_back(whole_number(plan.problem.type, at, 0, 0)) + 1.0);
  const KnownArray in(stream, plan.problem.type, values), out(stream, plan.problem.type, KnownValues(kKnownCount));
  plan.launch(stream, in.view(), out.view(), kKnownCount);
  return out.mismatch(expected);
}

Toy::Plan::Plan(const Selected<Toy>& selected, const cl::Program& program)
    : problem(selected.problem),
      choice(selected.choice),
      grid(selected.recipe.grid),
      kernel(program, "toy", selected.recipe.source.label) {}

bool Toy::Plan::is_fault(int x, int y) const { return has_fault(problem, choice.parameters, x, y); }

void Toy::Plan::launch(Stream& stream, const BufferView& in, const BufferView& out, int count) {
  while (is_fault(2, 1)) ::pause();
  if (is_fault(1, 2)) std::raise(SIGKILL);
  const std::size_t element = size_of(problem.type);
  kernel.launch(stream, grid, nullptr, Array(in, element), Array(out, element), is_fault(3, 1) ? kKnownCount : count);
}

}  // namespace xs::test
