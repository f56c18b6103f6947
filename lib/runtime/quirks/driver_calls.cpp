#include "runtime/quirks/driver_calls.hpp"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <mutex>
#include <string>
#include <vector>

#include "support/cores.hpp"
#include "support/guest.hpp"
#include "support/immortal.hpp"
#include "support/loaded_libraries.hpp"

namespace xs {
namespace {

// Half of the usual main thread's 8 MiB, so that such a thread compiles on its own stack.
constexpr std::size_t kStackForCompilers = std::size_t{4} << 20U;

// LLVM takes over a dozen signals, SIGUSR1 and SIGTERM among them, and PoCL takes SIGFPE.
class SignalHandlers {
 public:
  // Only the first of overlapping calls saves. A later one could save a handler that a driver has just installed.
  void save() {
    const std::lock_guard lock(mutex_);
    if (open_calls_++ > 0) return;
    for (int signal = 1; signal < NSIG; ++signal) ::sigaction(signal, nullptr, &saved(signal));
  }

  void restore() {
    const std::lock_guard lock(mutex_);
    --open_calls_;
    for (int signal = 1; signal < NSIG; ++signal) {
      struct sigaction now {};
      if (::sigaction(signal, nullptr, &now) != 0 || now.sa_handler == saved(signal).sa_handler) continue;
      // Another thread of the program may have installed one meanwhile.
      if (is_programs(now.sa_handler)) {
        saved(signal) = now;
      } else {
        ::sigaction(signal, &saved(signal), nullptr);
      }
    }
  }

 private:
  struct sigaction& saved(int signal) {
    return saved_.at(static_cast<std::size_t>(signal));
  }

  // Drivers are loaded after this library, so a handler in a library that was there before is the program's.
  [[nodiscard]] bool is_programs(void (*handler)(int)) const {
    Dl_info symbol;
    void* library = nullptr;
    return ::dladdr1(reinterpret_cast<void*>(handler), &symbol, &library, RTLD_DL_LINKMAP) == 0 ||
           std::ranges::count(loaded_with_us_, static_cast<link_map*>(library)->l_name) > 0;
  }

  const std::vector<std::string> loaded_with_us_ = loaded_libraries();
  std::mutex mutex_;
  int open_calls_ = 0;
  std::array<struct sigaction, NSIG> saved_{};
};

[[maybe_unused]] const SignalHandlers& made_at_load = immortal<SignalHandlers>();

class KeptProcessState {
 public:
  KeptProcessState() {
    immortal<SignalHandlers>().save();
    ::sigaltstack(nullptr, &signal_stack_);
  }
  KeptProcessState(const KeptProcessState&) = delete;
  KeptProcessState& operator=(const KeptProcessState&) = delete;
  ~KeptProcessState() {
    immortal<SignalHandlers>().restore();
    ::sigaltstack(&signal_stack_, nullptr);
    if (CoreSet::of_thread() != cores_) cores_.bind_this_thread();
  }

 private:
  stack_t signal_stack_{};
  CoreSet cores_ = CoreSet::of_thread();
};

// A signal that comes meanwhile waits until the program's handler is back. New threads inherit the mask.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t blocked;
    ::sigfillset(&blocked);
    for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS, SIGPROF})
      ::sigdelset(&blocked, own);
    ::pthread_sigmask(SIG_BLOCK, &blocked, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

// `ulimit -s` sizes new threads' stacks too, and PoCL's threads run its compiler.
class LargeThreadStacks {
 public:
  LargeThreadStacks() {
    if (::pthread_getattr_default_np(&attributes_) == 0) ::pthread_attr_getstacksize(&attributes_, &before_);
    if (is_too_small()) set(kSmallest);
  }
  LargeThreadStacks(const LargeThreadStacks&) = delete;
  LargeThreadStacks& operator=(const LargeThreadStacks&) = delete;
  ~LargeThreadStacks() {
    if (is_too_small()) set(before_);
    if (before_ > 0) ::pthread_attr_destroy(&attributes_);
  }

 private:
  static constexpr std::size_t kSmallest = std::size_t{2} << 20U;  // what threads get under `ulimit -s unlimited`

  [[nodiscard]] bool is_too_small() const { return before_ > 0 && before_ < kSmallest; }
  void set(std::size_t bytes) {
    ::pthread_attr_setstacksize(&attributes_, bytes);
    ::pthread_setattr_default_np(&attributes_);
  }

  pthread_attr_t attributes_{};
  std::size_t before_ = 0;
};

}  // namespace

void call_compiler(const std::function<void()>& body) {
  const DefaultFloatingPoint modes;
  const KeptProcessState kept;
  with_stack(kStackForCompilers, body);
}

void start_driver(const std::function<void()>& body) {
  const BlockedSignals blocked;
  const LargeThreadStacks stacks;
  call_compiler([&] {
    CoreSet::of_process().bind_this_thread();
    body();
  });
}

}  // namespace xs
