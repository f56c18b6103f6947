#include "compat/gspar/prelude.hpp"

#include <array>
#include <cmath>

#include "compat/gspar/own_kernel.hpp"
#include "compat/gspar/patterns/pattern.hpp"

namespace xs::gspar {
namespace {

std::string file_of(Functions functions, const char* suffix = "") {
  return formatted("gspar/{}{}.cl", Preludes::describe({functions}), suffix);
}

Preludes::Recipe recipe(const DeviceInfo& device, const Preludes::Problem& problem, const Parameters& /*none*/) {
  return {patterns::new_source(device, "").add({file_of(problem.functions), file_of(problem.functions, "_check")})};
}

// The files kernels/gspar/*_check.cl say what each of these computes.
std::string check_blocks(Stream& stream, const cl::Program& program) {
  KnownValues expected;
  for (int block = 0; block < 24; ++block) {
    const int id = 1000 * (block % 4) + 100 * (block / 4 % 3) + 10 * (block / 12);
    expected.insert(expected.end(), {static_cast<double>(id), 4321});
  }
  const KnownArray results(stream, ElementType::real4, KnownValues(expected.size(), -1));
  launch_own(stream, program, "check", {3, {4, 3, 2}, {1, 1, 1}}, results);
  return results.mismatch(expected);
}

std::string check_atomics(Stream& stream, const cl::Program& program) {
  constexpr std::size_t kTypes = 6;
  const std::size_t items = std::min<std::size_t>(64, stream.device().info().largest_group);
  const KnownArray sums(stream, ElementType::real8, KnownValues(kTypes));
  const KnownArray errors(stream, ElementType::real4, KnownValues(2 * kTypes, -1));
  launch_own(stream, program, "check", {1, {items, 1, 1}, {items, 1, 1}}, sums, errors);
  return errors.mismatch(KnownValues(2 * kTypes));
}

std::string check_float_functions(Stream& stream, const cl::Program& program) {
  const double x = 2.5, y = 1.5;  // no result is near a tie of the rounding
  KnownValues expected = {
      std::ceil(x), std::cos(x), std::exp(x), x, std::floor(x),  std::log(x), 1 / std::sqrt(x), std::sin(x),
      std::sqrt(x), std::tan(x), x,           y, std::pow(x, y), x * y + x};
  for (auto& value : expected) value = std::round(64 * value.real());
  const KnownArray results(stream, ElementType::real4, KnownValues(expected.size(), -1));
  launch_own(stream, program, "check", {1, {1, 1, 1}, {1, 1, 1}}, results, static_cast<float>(x),
             static_cast<float>(y));
  return results.mismatch(expected);
}

}  // namespace

Variants<Preludes> Preludes::variants() {
  static constexpr Variant<Preludes> kTable[] = {
      {"portable", [](auto&, auto&) { return Support{.is_preferred = true}; }, recipe}};
  return kTable;
}

std::string Preludes::describe(const Problem& problem) {
  return std::array{"blocks", "atomics", "float_functions"}.at(static_cast<std::size_t>(problem.functions));
}

std::string Preludes::check(Stream& stream, Plan& plan) {
  constexpr std::array kChecks = {check_blocks, check_atomics, check_float_functions};
  return kChecks.at(static_cast<std::size_t>(plan.problem.functions))(stream, plan.program);
}

std::string checked_prelude(Device& device, const std::vector<Functions>& needed) {
  ProgramSource prelude;
  for (const Functions functions : needed) {
    device.state<Selector<Preludes>>().get({functions});
    prelude.add({file_of(functions)});
  }
  return prelude.text;
}

}  // namespace xs::gspar
