#include <functional>

#include "cases/stack_measurement.hpp"
#include "cli/tool.hpp"
#include "runtime/error.hpp"
#include "xsinfo/sections.hpp"

namespace xs::apps {
namespace {

constexpr TimingEffort kCheckOnly{.rounds = 0};
constexpr int kStackSize = 300;

class SelfTests {
 public:
  SelfTests(Section& section, Recorder& recorder, Device& device)
      : section_(section), recorder_(recorder), device_(device), stream_(device, "xsinfo") {}

  void test(const Variant<smm::Stacks>& variant, ElementType type) {
    std::string unsupported_reason = unsupported_type_reason(device_.info(), type);
    if (unsupported_reason.empty()) unsupported_reason = variant.support(device_.info(), {type}).unsupported_reason;
    if (!unsupported_reason.empty()) return add_row(variant, type, "", Value(), "skipped: " + unsupported_reason);

    // Alone in its family, so that no other variant can cover for it.
    Selector<smm::Stacks> planner(device_, Preference::only(std::string(variant.name)));
    const auto test_stack = [&](const Stack& stack) {
      run(variant, type, stack.name, [&] { return measure_stack(*stream_, planner, type, stack, kCheckOnly); });
    };
    test_stack(realistic_stack({13, 9, 23}, kStackSize));
    if (type == ElementType::real8) test_stack(realistic_stack({35, 83, 6}, kStackSize));
    test_stack(mixed_stack({1, 5, 13, 26, 81}, kStackSize));
    Selector<smm::Transposes> transposer(device_, {std::string(variant.name)});
    run(variant, type, "transpose 13x23",
        [&] { return measure_transposes(*stream_, transposer, type, 13, 23, kStackSize, kCheckOnly); });
  }

  [[nodiscard]] bool all_right() const { return all_right_; }

 private:
  void run(const Variant<smm::Stacks>& variant, ElementType type, const std::string& name,
           const std::function<Measurement()>& measure) {
    try {
      Measurement result = measure();
      result.routine = "check";
      recorder_.add(result);
      all_right_ = all_right_ && result.is_right;
      add_row(variant, type, name, result.error.value_or(0), result.is_right ? "ok" : "WRONG");
    } catch (const std::exception&) {
      all_right_ = false;
      add_row(variant, type, name, Value(), formatted("FAILED: {}", current_error().what()));
    }
  }

  void add_row(const Variant<smm::Stacks>& variant, ElementType type, const std::string& name, const Value& error,
               const std::string& verdict) {
    section_.records.push_back({{"variant", "variant", std::string(variant.name)},
                                {"type", "type", std::string(name_of(type))},
                                {"case", "case", name},
                                {"error", "error", error, "{:.0e}"},
                                {"result", "result", verdict}});
  }

  Section& section_;
  Recorder& recorder_;
  Device& device_;
  ScopedStream stream_;
  bool all_right_ = true;
};

}  // namespace

bool add_self_tests(Report& report, Recorder& recorder, Device& device, const std::string& only_variant) {
  SelfTests tests(report.add({"checks", "Self-tests against the host"}), recorder, device);
  const ProgressBar bar;
  double done = 0;
  for (const Variant<smm::Stacks>& variant : smm::Stacks::variants()) {
    for (const ElementType type : kElementTypes) {
      bar.show(done++ / static_cast<double>(smm::Stacks::variants().size() * kElementTypes.size()), variant.name);
      if (only_variant.empty() || only_variant == variant.name) tests.test(variant, type);
    }
  }
  return tests.all_right();
}

}  // namespace xs::apps
