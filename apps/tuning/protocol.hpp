// What the tuner and its workers say to each other: a line of JSON each way, over a socket.
#pragma once

#include <string>

#include "cases/case.hpp"

namespace xs::apps {

// A worker finds its socket under this descriptor.
inline constexpr int kWorkerSocket = 3;

// The length of a timed round: short in the search, so that it tries many candidates, and longer in the final.
inline constexpr double kSecondsPerTrialRound = 5e-4, kSecondsPerFinalRound = 3e-3;

struct Request {
  enum class Kind { compile, prepare, trial, time };

  Kind kind = Kind::compile;
  Target target{};  // its forced_variant is the one that the parameters are for
  Parameters parameters{};
  double hopeless_seconds = 0;  // trial: a first timing above this is the last; 0 for none
};

struct Reply {
  // "ok", "dropped" (right, but too slow to time again), "wrong", "failed" (it does not compile or launch), "crashed"
  // or "timeout"
  std::string status = "ok";
  std::string message{};
  double seconds = 0;
  double error = 0;
  Work work{};  // the answer to `prepare`

  [[nodiscard]] bool has_time() const { return status == "ok" || status == "dropped"; }
};

std::string encode(const Request& request);
std::string encode(const Reply& reply);
Request decode_request(const std::string& line);
Reply decode_reply(const std::string& line);

// False if the other side is gone.
bool send_line(int socket, const std::string& line);
// Appends what has arrived, waiting for some. False if the other side is gone.
bool receive_some(int socket, std::string& buffer);

// A worker's main loop: reports that it is ready, and answers requests until the socket closes.
void serve(Device& device);

// Has the worker killed when its tuner ends, so that neither a hung candidate nor a slow start outlives it. False if
// the tuner has ended already.
[[nodiscard]] bool die_with_tuner();

}  // namespace xs::apps
