#include "select/selector.hpp"

#include "runtime/profile/profile.hpp"

namespace xs {

namespace {

// One failure of the driver must not leave a slower kernel in place for the life of the process.
void build_with_retry(const Choice& choice, const std::function<void(const Choice&)>& build) {
  try {
    build(choice);
  } catch (const Error& error) {
    if (error.status() != Status::driver) throw;
    build(choice);
  }
}

}  // namespace

std::string run_first_use_check(Device& device, const std::string& label,
                                const std::function<std::string(Stream&)>& check) {
  const UnprofiledScope unprofiled;
  try {
    const ScopedStream stream(device, "first-use check");
    stream->make_private();
    return check(*stream);
  } catch (const std::exception&) {
    const Error error = current_error();
    // The known case is valid, so only a wrong intermediate result can have it refused.
    if (error.status() == Status::argument) return error.what();
    if (error.status() != Status::driver && error.status() != Status::lost_work) throw;
    // No verdict, since the cause may pass. Only the check's own stream has lost work: to the caller this is a refusal.
    fail(Status::driver, "{} does not run: {}", label, error.what());
  }
}

void build_first(const std::vector<Choice>& candidates, const DeviceInfo& device, const std::string& name,
                 const std::function<void(const Choice&)>& build) {
  // Status::build is remembered for good, which a failure of the driver must not be.
  Status status = Status::build;
  for (const Choice& choice : candidates) {
    try {
      build_with_retry(choice, build);
      if (is_verbose(Verbosity::builds)) {
        log_line(formatted("{} runs as {} with {} parameters: {}", name, choice.variant, choice.origin,
                           describe(choice.parameters)));
      }
      return;
    } catch (const Error& error) {
      if (error.status() != Status::build && error.status() != Status::driver) throw;
      if (error.status() == Status::driver) status = Status::driver;
      if (&choice == &candidates.back()) throw Error(status, error.what());
      warn_once(formatted("{}; the next choice takes over from these {} parameters", error.what(), choice.origin));
    }
  }
  fail(Status::unsupported, "no variant runs {} on {}", name, device.name);
}

}  // namespace xs
