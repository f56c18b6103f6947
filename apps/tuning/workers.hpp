#pragma once

#include <sys/types.h>

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "cli/tool.hpp"
#include "tuning/protocol.hpp"
#include "tuning/worker_cache.hpp"

namespace xs::apps {

// From now on Ctrl-C and SIGTERM make the next wait for a worker throw Interrupted.
void catch_interrupts();

// One child process. If it dies or runs out of time, it is replaced and the reply says so.
class Worker {
 public:
  Worker(std::vector<std::string> command, std::vector<std::string> environment);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  [[nodiscard]] bool is_idle() const { return state_ == State::idle; }
  [[nodiscard]] bool is_busy() const { return state_ == State::busy; }
  [[nodiscard]] bool is_unable() const { return state_ == State::unable; }
  [[nodiscard]] int socket() const { return socket_; }

  void send(const Request& request, double time_limit);
  // Never waits. Gives the reply once it is complete.
  std::optional<Reply> collect();

 private:
  enum class State { starting, idle, busy, unable };

  void start();
  int stop();
  std::optional<Reply> give_up(const char* status, const std::string& message);

  std::vector<std::string> command_, environment_;
  pid_t process_ = 0;
  int socket_ = -1;
  State state_ = State::starting;
  double deadline_ = 0;
  std::string buffer_;
};

// The first worker runs the candidates; all of them compile. Drivers compile one program at a time per process,
// so programs travel between workers through a kernel cache of their own.
class Workers {
 public:
  // `command` starts a process that calls serve(). `time_limit` is for one trial.
  Workers(const std::vector<std::string>& command, int count, double time_limit);

  // Waits until the first worker has started, and returns how many have.
  std::size_t ready_count();
  // Returns a reply for each request. Compilations go to any idle worker, and all else to the first.
  std::vector<Reply> run_all(const std::vector<Request>& requests);
  Reply run(const Request& request) { return run_all({request}).front(); }

 private:
  void wait_for_news();

  WorkerCache cache_;  // outlives the workers
  double time_limit_;
  std::deque<Worker> workers_;
};

}  // namespace xs::apps
