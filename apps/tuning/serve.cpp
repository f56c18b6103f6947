#include <poll.h>
#include <sys/prctl.h>

#include <csignal>

#include "cases/device_values.hpp"
#include "cases/registry.hpp"
#include "runtime/error.hpp"
#include "tuning/protocol.hpp"

namespace xs::apps {
namespace {

class Server {
 public:
  explicit Server(Device& device) : device_(device) {}

  Reply answer(const Request& request) {
    const Tuning& tuning = tuning_of(request.target);
    turn_to(request.target);
    if (request.kind == Request::Kind::compile) {
      tuning.compile(device_, request.target, {request.target.forced_variant, request.parameters, "trial"});
      return {};
    }
    if (!case_) case_ = tuning.make_case(**stream_, request.target);
    if (request.kind == Request::Kind::prepare) return {.work = case_->work()};
    case_->prefer(Preference::only(request.target.forced_variant, request.parameters));
    if (request.kind == Request::Kind::trial) return trial(request.hopeless_seconds);
    return {.seconds = time({.rounds = 1, .seconds_per_round = kSecondsPerFinalRound}).seconds};
  }

  // The driver reports alike a launch that it refuses, as for too many registers, and a fault that ruins the context.
  // Only after the first does a transfer still work.
  bool is_device_usable() try {
    const std::vector<double> values = {1};
    return stream_ && DeviceValues(**stream_, ElementType::real4, values).download(**stream_) == values;
  } catch (const std::exception&) {
    return false;
  }

 private:
  void turn_to(const Target& target) {
    const std::string key = encode(Request{.target = target});
    if (key == key_) return;
    key_.clear();
    case_.reset();
    device_.programs().forget();
    stream_.emplace(device_, "tuning");
    key_ = key;
  }

  Timing time(TimingEffort effort) {
    effort.max_calls = 400;  // twice the usual, so that calls of a few microseconds still fill a round
    effort.is_warm = true;   // by the check
    return time_rounds([&](int calls) { return case_->time(calls); }, effort);
  }

  Reply trial(double hopeless_seconds) {
    const Check check = case_->check();
    if (!check.is_right) return {"wrong", formatted("the error is {:.1e}", check.error)};
    TimingEffort effort{.rounds = 3, .seconds_per_round = kSecondsPerTrialRound};
    if (hopeless_seconds > 0) effort.hopeless_seconds = hopeless_seconds;
    const Timing timing = time(effort);
    return {timing.repeats < effort.rounds ? "dropped" : "ok", "", timing.seconds, check.error};
  }

  Device& device_;
  std::string key_;  // of the present target
  std::optional<ScopedStream> stream_;
  std::unique_ptr<Case> case_;
};

}  // namespace

bool die_with_tuner() {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  pollfd socket{kWorkerSocket, POLLIN, 0};
  return ::poll(&socket, 1, 0) <= 0 || (socket.revents & POLLHUP) == 0;
}

void serve(Device& device) {
  Server server(device);
  std::string buffer;
  for (Reply reply; send_line(kWorkerSocket, encode(reply)); buffer.clear()) {
    while (!buffer.ends_with('\n')) {
      if (!receive_some(kWorkerSocket, buffer)) return;
    }
    try {
      reply = server.answer(decode_request(buffer));
    } catch (const std::exception&) {
      const Error error = current_error();
      // "crashed" costs a fresh worker and its data, so it is for errors that leave the device in an unknown state.
      const bool is_refusal = error.status() == Status::build || error.status() == Status::unsupported ||
                              (error.status() == Status::driver && server.is_device_usable());
      reply = {is_refusal ? "failed" : "crashed", error.what()};
    }
  }
}

}  // namespace xs::apps
