#include <sys/prctl.h>

#include <algorithm>
#include <csignal>
#include <optional>

#include "cases/timing.hpp"
#include "runtime/error.hpp"
#include "tuning/protocol.hpp"

namespace xs::apps {
namespace {

// Long enough that the one sync of a round is a small part of it.
int calls_for(double seconds_of_round, double seconds_per_call) {
  return static_cast<int>(std::clamp(seconds_of_round / seconds_per_call, 1.0, 400.0));
}

class Server {
 public:
  Server(Device& device, const Family& family) : device_(device), family_(family) {}

  Reply answer(const Request& request) {
    select(request.target);
    if (request.kind == Request::Kind::compile) {
      testbed_->compile(request.parameters);
      return {};
    }
    if (!load_) load_ = testbed_->prepare();
    if (request.kind == Request::Kind::prepare) return {.load = *load_};
    if (request.kind == Request::Kind::trial) return trial(request.parameters, request.hopeless_seconds);
    const double once = testbed_->time(request.parameters, 1);
    const int calls = calls_for(3e-3, once);
    return {.seconds = calls == 1 ? once : testbed_->time(request.parameters, calls)};
  }

 private:
  void select(const Target& target) {
    const std::string key = encode(Request{.target = target});
    if (key == key_) return;
    key_.clear();
    testbed_.reset();
    load_.reset();
    device_.programs().forget();
    testbed_ = family_.open(device_, target);
    key_ = key;
  }

  Reply trial(const Parameters& parameters, double hopeless_seconds) {
    const Testbed::Check check = testbed_->check(parameters);
    if (!check.is_right) return {"wrong", formatted("the error is {:.1e}", check.error)};
    const double once = testbed_->time(parameters, 1);
    const int calls = calls_for(5e-4, once);
    const double first = calls == 1 ? once : testbed_->time(parameters, calls);
    if (hopeless_seconds > 0 && first > hopeless_seconds) return {"dropped", "", first, check.error};
    return {"ok", "", summarize({first, testbed_->time(parameters, calls), testbed_->time(parameters, calls)}).seconds,
            check.error};
  }

  Device& device_;
  const Family& family_;
  std::string key_;
  std::unique_ptr<Testbed> testbed_;
  std::optional<Load> load_;
};

}  // namespace

void serve(Device& device, const Family& family) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // a hung candidate must not outlive a killed tuner
  Server server(device, family);
  std::string buffer;
  for (Reply reply; send_line(kWorkerSocket, encode(reply)); buffer.clear()) {
    while (!buffer.ends_with('\n')) {
      if (!receive_some(kWorkerSocket, buffer)) return;
    }
    try {
      reply = server.answer(decode_request(buffer));
    } catch (const std::exception&) {
      const Error error = current_error();
      // After anything but a refusal the device's state is unknown, so a fresh worker takes over.
      const bool is_refusal = error.status() == Status::build || error.status() == Status::unsupported;
      reply = {is_refusal ? "failed" : "crashed", error.what()};
    }
  }
}

}  // namespace xs::apps
