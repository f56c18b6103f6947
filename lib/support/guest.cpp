#include "support/guest.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <exception>
#include <utility>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace xs {
namespace {

// As large as the usual main thread's. The guard turns an overflow into a fault, even with large frames.
constexpr std::size_t kLargeStack = std::size_t{8} << 20U, kGuardBytes = std::size_t{64} << 10U;

struct StackBounds {
  std::uintptr_t low = 0, high = 0;
};

struct Switch {
  const std::function<void()>& body;
  std::exception_ptr failure{};
  ucontext_t caller{}, callee{};
};

thread_local StackBounds bounds;
thread_local Switch* current_switch = nullptr;

// Stacks kept for reuse. There is no lock, since a forked child could inherit it locked.
std::array<std::atomic<void*>, 16> idle_stacks;

StackBounds bounds_of_this_thread() {
  pthread_attr_t attributes;
  void* low = nullptr;
  std::size_t size = 1;
  if (::pthread_getattr_np(::pthread_self(), &attributes) == 0) {
    ::pthread_attr_getstack(&attributes, &low, &size);
    ::pthread_attr_destroy(&attributes);
  }
  return {reinterpret_cast<std::uintptr_t>(low), reinterpret_cast<std::uintptr_t>(low) + size};
}

// Null if there is no memory.
void* take_stack() {
  for (std::atomic<void*>& slot : idle_stacks) {
    if (void* stack = slot.load(std::memory_order_relaxed) != nullptr ? slot.exchange(nullptr) : nullptr) return stack;
  }
  void* stack = ::mmap(nullptr, kLargeStack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) return nullptr;
  ::mprotect(stack, kGuardBytes, PROT_NONE);
  return stack;
}

void give_back(void* stack) {
  for (std::atomic<void*>& slot : idle_stacks) {
    if (void* empty = nullptr; slot.compare_exchange_strong(empty, stack)) return;
  }
  ::munmap(stack, kLargeStack);
}

// An exception cannot unwind from one stack into another.
void run_current_switch() {
  Switch& running = *current_switch;
  try {
    running.body();
  } catch (...) {
    running.failure = std::current_exception();
  }
}

// Not inlined: getcontext() may return twice, so the compiler warns about the variables of a function that calls it.
[[gnu::noinline]] void prepare(Switch& running, void* stack) {
  ::getcontext(&running.callee);
  running.callee.uc_stack = {stack, 0, kLargeStack};
  running.callee.uc_link = &running.caller;
  ::makecontext(&running.callee, run_current_switch, 0);
}

#ifdef __x86_64__
constexpr unsigned kDefaultSse = 0x1f80, kDefaultX87 = 0x37f, kFlags = 0x3f;

unsigned x87_modes() {
  std::uint16_t word = 0;
  __asm__ volatile("fnstcw %0" : "=m"(word));
  return word;
}

unsigned x87_flags() {
  std::uint16_t word = 0;
  __asm__ volatile("fnstsw %0" : "=a"(word));
  return word & kFlags;
}
#endif

}  // namespace

DefaultFloatingPoint::DefaultFloatingPoint() {
#ifdef __x86_64__
  // Saving the whole environment takes as long as a short call of ours, so the usual case reads single registers.
  if (x87_modes() == kDefaultX87) {
    sse_ = _mm_getcsr();
    x87_flags_ = x87_flags();
    if ((sse_ & ~kFlags) != kDefaultSse) _mm_setcsr(kDefaultSse);
    return;
  }
#endif
  std::fegetenv(&whole_.emplace());
  std::fesetenv(FE_DFL_ENV);
}

DefaultFloatingPoint::~DefaultFloatingPoint() {
  if (whole_) {
    std::fesetenv(&*whole_);
    return;
  }
#ifdef __x86_64__
  if (const unsigned raised = x87_flags() & ~x87_flags_) std::feclearexcept(static_cast<int>(raised));
  if (_mm_getcsr() != sse_) _mm_setcsr(sse_);
#endif
}

std::size_t stack_left() {
  if (bounds.high == 0) bounds = bounds_of_this_thread();
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  return here > bounds.low && here < bounds.high ? here - bounds.low : 0;
}

void run_on_large_stack(const std::function<void()>& body) {
  void* stack = take_stack();
  if (stack == nullptr) return body();
  Switch running{body};
  prepare(running, stack);
  current_switch = &running;
  const auto low = reinterpret_cast<std::uintptr_t>(stack);
  const StackBounds outer = std::exchange(bounds, {low + kGuardBytes, low + kLargeStack});
  ::swapcontext(&running.caller, &running.callee);
  bounds = outer;
  current_switch = nullptr;
  give_back(stack);
  if (running.failure) std::rethrow_exception(running.failure);
}

}  // namespace xs
