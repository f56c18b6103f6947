#include "cases/registry.hpp"
#include "cases/transfer_case.hpp"
#include "cli/tool.hpp"
#include "runtime/error.hpp"
#include "xsinfo/sections.hpp"

namespace xs::apps {
namespace {

// What a row of the table is about.
struct Subject {
  std::string family, variant{}, type{};
};

class SelfTests {
 public:
  SelfTests(Section& section, Recorder& recorder) : section_(section), recorder_(recorder) {}

  // The variant runs alone, so that no other can take over from it.
  void run(const Subject& subject, const std::function<Cases()>& make_cases) {
    Cases cases;
    attempt(subject, "", [&] { cases = make_cases(); });
    for (std::unique_ptr<Case>& one : cases) {
      attempt(subject, one->work().problem, [&] {
        one->prefer(Preference::only(subject.variant));
        Measurement result = measure(*one, {.rounds = 0});
        result.routine = "check", result.variant = subject.variant;
        if (!result.is_right) result.message = subject.family + ": the result differs from the host's";
        recorder_.add(result);
        all_right = all_right && result.is_right;
        add_row(subject, result.problem, result.error.value_or(0), result.is_right ? "ok" : "WRONG");
      });
    }
  }

  void add_row(const Subject& subject, const std::string& name, const Value& error, const std::string& verdict) {
    section_.records.push_back({{"family", "family", subject.family},
                                {"variant", "variant", subject.variant},
                                {"type", "type", subject.type},
                                {"case", "case", name},
                                {"error", "error", error, "{:.0e}"},
                                {"result", "result", verdict}});
  }

  bool all_right = true;

 private:
  // A variant that fails the library's own first-use check ends up here.
  void attempt(const Subject& subject, const std::string& name, const std::function<void()>& body) {
    try {
      body();
    } catch (const std::exception&) {
      all_right = false;
      const std::string cause = current_error().what();
      recorder_.add({.routine = "check",
                     .type = subject.type,
                     .problem = name.empty() ? subject.family : name,
                     .variant = subject.variant,
                     .is_right = false,
                     .message = subject.family + ": " + cause});
      add_row(subject, name, Value(), "FAILED: " + cause);
    }
  }

  Section& section_;
  Recorder& recorder_;
};

}  // namespace

bool add_self_tests(Report& report, Recorder& recorder, Device& device, const SelfTestFilter& only) {
  SelfTests tests(report.add({"checks", "Self-tests against the host"}), recorder);
  const auto passes = [](const std::string& wanted, const std::string& name) {
    return wanted.empty() || wanted == name;
  };
  if (passes(only.family, kTransfers) && only.variant.empty()) {
    const ScopedStream stream(device, "xsinfo");
    tests.run({kTransfers}, [&] { return TransferCase::self_tests(*stream); });
  }
  const ProgressBar bar;
  for (double done = 0; const Family& family : families()) {
    for (const std::string& variant : family.variants) {
      bar.show(done / static_cast<double>(families().size()), family.name + ' ' + variant);
      done += 1 / static_cast<double>(family.variants.size());
      if (!passes(only.family, family.name) || !passes(only.variant, variant)) continue;
      for (const ElementType type : family.types) {
        const Subject subject{family.name, variant, std::string(name_of(type))};
        if (const std::string reason = family.unsupported_reason(variant, device.info(), type); !reason.empty()) {
          tests.add_row(subject, "", Value(), "skipped: " + reason);
          continue;
        }
        // A failure sticks to its stream, and must not be blamed on the next variant.
        const ScopedStream stream(device, "xsinfo");
        tests.run(subject, [&] { return family.self_tests(*stream, type); });
      }
    }
  }
  return tests.all_right;
}

}  // namespace xs::apps
