#include "tuning/workers.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <numeric>
#include <system_error>
#include <utility>

#include "cases/timing.hpp"
#include "cli/environment.hpp"
#include "support/descriptor.hpp"
#include "tuning/spawn.hpp"

namespace xs::apps {
namespace {

// The time limit for starting, compiling and making data. It only has to end a hang, so it suits the slowest machine.
constexpr double kPatientSeconds = 120;

volatile std::sig_atomic_t was_interrupted = 0;

std::vector<std::string> worker_environment(const std::filesystem::path& cache) {
  std::vector<std::string> entries = {"LIBXSTREAM_CACHE=" + cache.string()};
  for (const std::string& text : original_environment()) {
    // A worker that saved a profile could overwrite the one that is being tuned for.
    const bool is_output = text.starts_with("LIBXSTREAM_PROFILE=") || text.starts_with("LIBXSTREAM_TRACE=");
    if (!is_output && !text.starts_with("LIBXSTREAM_CACHE=")) entries.emplace_back(text);
  }
  return entries;
}

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int /*signal*/) { was_interrupted = 1; });
}

Worker::Worker(std::vector<std::string> command, std::vector<std::string> environment)
    : command_(std::move(command)), environment_(std::move(environment)) {
  start();
}

void Worker::start() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot start a worker");
  socket_ = ends[0];
  const Descriptor its_end(ends[1]);
  try {
    // Only the tuner writes to stdout. A process group of its own keeps Ctrl-C from looking like a candidate's crash.
    process_ = spawn(command_, environment_, {{kWorkerSocket, its_end.get()}, {STDOUT_FILENO, STDERR_FILENO}},
                     ProcessGroup::own);
  } catch (const std::system_error&) {
    stop();
    throw;
  }
  state_ = State::starting;
  deadline_ = now_in_seconds() + kPatientSeconds;
  buffer_.clear();
}

// Returns the status for waitpid's macros.
int Worker::stop() {
  int status = 0;
  if (process_ > 0) {
    ::kill(process_, SIGKILL);
    ::waitpid(std::exchange(process_, 0), &status, 0);
  }
  if (socket_ >= 0) ::close(std::exchange(socket_, -1));
  return status;
}

void Worker::send(const Request& request, double time_limit) {
  send_line(socket_, encode(request));  // a failure shows in collect()
  state_ = State::busy;
  deadline_ = now_in_seconds() + time_limit;
}

std::optional<Reply> Worker::give_up(const char* status, const std::string& message) {
  const int exit_status = stop();
  if (state_ == State::starting) {
    state_ = State::unable;
    return std::nullopt;
  }
  const bool was_asked = is_busy();
  start();
  if (!was_asked) return std::nullopt;
  return Reply{status, !message.empty()           ? message
                       : WIFSIGNALED(exit_status) ? ::strsignal(WTERMSIG(exit_status))
                                                  : "the worker exited"};
}

std::optional<Reply> Worker::collect() {
  if (is_unable()) return std::nullopt;
  pollfd news{socket_, POLLIN, 0};
  if (::poll(&news, 1, 0) > 0 && !receive_some(socket_, buffer_)) return give_up("crashed", "");
  if (!buffer_.ends_with('\n'))
    return !is_idle() && now_in_seconds() > deadline_ ? give_up("timeout", "no answer within the time limit")
                                                      : std::nullopt;
  const Reply reply = decode_reply(std::exchange(buffer_, ""));
  if (reply.status == "crashed") return give_up("crashed", reply.message);
  return std::exchange(state_, State::idle) == State::busy ? std::optional(reply) : std::nullopt;
}

Workers::Workers(const std::vector<std::string>& command, int count, double time_limit) : time_limit_(time_limit) {
  for (int started = 0; started < count; ++started) workers_.emplace_back(command, worker_environment(cache_.path()));
}

void Workers::wait_for_news() {
  if (workers_.front().is_unable()) throw std::runtime_error("a worker could not open the device");
  std::vector<pollfd> sockets;
  for (const Worker& worker : workers_) sockets.push_back({worker.socket(), POLLIN, 0});
  if (was_interrupted == 0) ::poll(sockets.data(), sockets.size(), 50);
  if (was_interrupted != 0) throw Interrupted();
}

std::size_t Workers::ready_count() {
  for (;; wait_for_news()) {
    for (Worker& worker : workers_) worker.collect();
    if (workers_.front().is_idle()) break;
  }
  return static_cast<std::size_t>(std::count_if(workers_.begin(), workers_.end(), std::mem_fn(&Worker::is_idle)));
}

std::vector<Reply> Workers::run_all(const std::vector<Request>& requests) {
  std::vector<Reply> replies(requests.size());
  std::vector<std::size_t> waiting(requests.size()), assigned(workers_.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  for (std::size_t open = requests.size(); open > 0;) {
    for (std::size_t index = 0; index < workers_.size(); ++index) {
      const auto next = std::find_if(waiting.begin(), waiting.end(), [&](std::size_t at) {
        return index == 0 || requests[at].kind == Request::Kind::compile;
      });
      if (!workers_[index].is_idle() || next == waiting.end()) continue;
      const Request& request = requests[assigned[index] = *next];
      const bool is_quick = request.kind == Request::Kind::trial || request.kind == Request::Kind::time;
      workers_[index].send(request, is_quick ? time_limit_ : std::max(time_limit_, kPatientSeconds));
      waiting.erase(next);
    }
    wait_for_news();
    for (std::size_t index = 0; index < workers_.size(); ++index) {
      const std::optional<Reply> reply = workers_[index].collect();
      if (!reply) continue;
      replies[assigned[index]] = *reply;
      --open;
    }
  }
  return replies;
}

}  // namespace xs::apps
