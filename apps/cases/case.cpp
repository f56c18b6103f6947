#include "cases/case.hpp"

namespace xs::apps {
namespace {

// A case may run several kernels, which mostly agree.
void append(std::string& text, const std::string& part) {
  if (text != part) text += (text.empty() ? "" : " | ") + part;
}

}  // namespace

double Case::time(int calls) {
  return time_round([&] { run(); }, [&] { stream_.synchronize(); }, calls);
}

double Case::time_singly(const std::function<void()>& reset, int calls) {
  double seconds = 0;
  for (int done = 0; done < calls; ++done) {
    reset();
    stream_.synchronize();
    seconds += Case::time(1);
  }
  return seconds / calls;
}

Measurement measure(Case& subject, const TimingEffort& effort) {
  const Check check = subject.check();
  const auto& [routine, type, problem, size, flops, bytes] = subject.work();
  Measurement result{routine, type, problem, size, "", "", "", {}, flops, bytes, check.error, check.is_right};
  for (const Choice& choice : check.choices) {
    append(result.variant, choice.variant);
    append(result.parameters, describe(choice.parameters));
    append(result.origin, choice.origin);
  }
  if (effort.rounds > 0) result.timing = time_rounds([&](int calls) { return subject.time(calls); }, effort);
  return result;
}

}  // namespace xs::apps
