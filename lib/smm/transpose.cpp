#include "smm/transpose.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/profile/profile.hpp"
#include "select/known_answer.hpp"
#include "smm/arguments.hpp"
#include "smm/problem.hpp"

namespace xs::smm {
namespace {

ProgramSource source_for(const Transposes::Problem& problem, std::string_view file) {
  const std::size_t bytes = problem.word_bytes;
  return ProgramSource{"", "", bytes == 4 ? "-DWORD=uint" : bytes == 8 ? "-DWORD=uint2" : "-DWORD=uint4"}.add({file});
}

Transposes::Recipe portable_recipe(const DeviceInfo& device, const Transposes::Problem& problem,
                                   const Parameters& /*none*/) {
  constexpr int kWindowBytes = 28 << 10;  // with its padding, within the 32 KiB that every device has
  const auto group = static_cast<int>(std::min<std::size_t>(256, device.largest_group));
  const int per_item = ceil_div(problem.capacity, group);
  ProgramSource source = source_for(problem, "smm/transpose_portable.cl");
  source.define("GROUP", group).define("PER_ITEM", per_item);
  source.define("PER_WINDOW", even_part(per_item, kWindowBytes / static_cast<int>(problem.word_bytes) / group));
  return {source, group};
}

// One program serves every capacity.
Transposes::Recipe cpu_recipe(const DeviceInfo& /*device*/, const Transposes::Problem& problem,
                              const Parameters& /*none*/) {
  return {source_for(problem, "smm/transpose_cpu.cl").define("AREA", kLargestTransposeArea)};
}

}  // namespace

Variants<Transposes> Transposes::variants() {
  static constexpr Variant<Transposes> kTable[] = {{"portable", for_gpus, portable_recipe},
                                                   {"cpu", for_cpus, cpu_recipe}};
  return kTable;
}

// The smallest capacity that whole blocks fill to 70%, or else the best filled. The largest costs registers, so only
// blocks that need it get it.
Transposes::Problem Transposes::problem_for(ElementType type, int m, int n) {
  const int area = m * n;
  const auto filled = [&](int capacity) { return std::min(0.7, 1.0 * (capacity - capacity % area) / capacity); };
  const int best = std::max({1024, 2304, 4096}, [&](int a, int b) { return filled(a) < filled(b); });
  return {size_of(type), area <= best ? best : kLargestTransposeArea};
}

std::string Transposes::describe(const Problem& problem) {
  return formatted("of up to {} words of {} bytes", problem.capacity, problem.word_bytes);
}

Transposes::Plan::Plan(const Selected<Transposes>& selected, const cl::Program& program)
    : problem(selected.problem),
      choice(selected.choice),
      group(selected.recipe.group),
      kernel(program, "transpose", selected.recipe.source.label) {}

void Transposes::Plan::launch(Stream& stream, int m, int n, const BufferView& offsets, int count,
                              const BufferView& data) {
  // A work-item of the CPU's kernel takes its blocks one by one, and four of them share a core.
  const int blocks =
      choice.variant == "cpu" ? ceil_div(count, 4 * stream.device().info().compute_units) : problem.capacity / (m * n);
  const Grid grid{static_cast<std::size_t>(ceil_div(count, blocks)), static_cast<std::size_t>(group)};
  kernel.launch(stream, grid, nullptr, Array(offsets, sizeof(int)), Array(data, problem.word_bytes), count, m, n,
                blocks);
}

// Many small blocks, and blocks that nearly fill the capacity. The first of each kind is not listed, and must stay.
std::string Transposes::check(Stream& stream, Plan& plan) {
  const std::size_t bytes = plan.problem.word_bytes;
  const ElementType type = bytes == 4 ? ElementType::real4 : bytes == 8 ? ElementType::complex4 : ElementType::complex8;
  const auto side = static_cast<int>(std::sqrt(plan.problem.capacity));
  for (const auto [m, n, count] : {std::array{5, 13, 120}, {side - 1, side + 1, 2}}) {
    const auto value = [&](int index) { return std::complex<double>(index, is_complex(type) ? -index / 3 : 0); };
    KnownValues values, expected;
    std::vector<int> offsets;
    for (int first = 0; first <= count * m * n; first += m * n) {
      if (first > 0) offsets.insert(offsets.begin(), first);
      for (int at = 0; at < m * n; ++at) {
        values.push_back(value(first + at));
        expected.push_back(value(first > 0 ? first + at / n + at % n * m : at));
      }
    }
    const KnownArray data(stream, type, values), list(stream, offsets);
    plan.launch(stream, m, n, list.view(), count, data.view());
    if (std::string wrong = data.mismatch(expected); !wrong.empty()) return wrong;
  }
  return "";
}

namespace {

template <class PlanFor>
void run(Stream& stream, ElementType type, int m, int n, const BufferView& offsets, int count, const BufferView& data,
         const PlanFor& plan_for) {
  if (!has_work({m, n, 1}, count)) return;
  const int area = m * n;
  check_array(stream, offsets, sizeof(int), count, "the list of offsets");
  check_array(stream, data, size_of(type), area, "the data");
  if (m == 1 || n == 1) return;
  if (area > kLargestTransposeArea) {
    fail(Status::unsupported, "blocks of {}x{} have more than {} elements to transpose", m, n, kLargestTransposeArea);
  }
  stream.throw_if_failed();
  const auto plan = plan_for(Transposes::problem_for(type, m, n));
  CountedCall counted(is_profiling()
                          ? profile().usage({"transpose", stream.device().info().name, std::string(name_of(type)),
                                             formatted("{}x{}", m, n), plan->choice.variant})
                          : nullptr);
  plan->launch(stream, m, n, offsets, count, data);
  counted.commit(
      {.bytes = 2.0 * count * area * static_cast<double>(size_of(type)), .entries = static_cast<double>(count)});
}

}  // namespace

void transpose(Stream& stream, Selector<Transposes>& selector, ElementType type, int m, int n,
               const BufferView& offsets, int count, const BufferView& data) {
  run(stream, type, m, n, offsets, count, data, [&](const Transposes::Problem& best) { return selector.get(best); });
}

void transpose(Stream& stream, ElementType type, int m, int n, const BufferView& offsets, int count,
               const BufferView& data) {
  run(stream, type, m, n, offsets, count, data, [&](const Transposes::Problem& best) {
    constexpr double kWorkPerElement = 50;  // moving it takes as long as so many multiply-adds
    auto& selector = stream.device().state<Selector<Transposes>>();
    const Transposes::Problem general = Transposes::general_problem(type);
    const auto own = best != general ? selector.get_if_built(best, kWorkPerElement * count * m * n) : nullptr;
    return own ? own : selector.get(general);
  });
}

}  // namespace xs::smm
