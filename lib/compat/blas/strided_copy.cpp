#include "compat/blas/strided_copy.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstring>
#include <mutex>
#include <span>
#include <thread>

#include "runtime/quirks/driver_calls.hpp"
#include "support/cores.hpp"
#include "support/guest.hpp"
#include "support/immortal.hpp"

namespace xs::compat::blas {
namespace {

using Clock = std::chrono::steady_clock;

template <std::size_t kBytes>
void copy_elements(StridedCopy copy, std::int64_t first, std::int64_t end) {
  for (auto i = first; i < end; ++i)
    std::memcpy(copy.to + i * copy.to_stride, copy.from + i * copy.from_stride, kBytes);
}

void copy_slice(const StridedCopy& copy, std::int64_t slice, std::int64_t slices) {
  const auto run = copy.element_size == 4   ? copy_elements<4>
                   : copy.element_size == 8 ? copy_elements<8>
                                            : copy_elements<16>;
  run(copy, copy.count * slice / slices, copy.count * (slice + 1) / slices);
}

// One copy is over before a sleeping thread would wake. So the helpers spin, and end when the copies stop coming.
// Each keeps to one slice, whose pages and cache lines the next copy needs again.
class CopyTeam {
 public:
  void copy(const StridedCopy& copy) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return copy_slice(copy, 0, 1);
    copies_in_a_row_ = Clock::now() - last_end_ < kLongestGap ? copies_in_a_row_ + 1 : 0;
    if (copies_in_a_row_ < kWorthHelpers) {
      copy_slice(copy, 0, 1);
    } else {
      if (copies_in_a_row_ % kWorthHelpers == 0) start_helpers();
      share(copy);
    }
    last_end_ = Clock::now();
  }

 private:
  static constexpr std::size_t kMaxThreads = 8;
  static constexpr long kWorthHelpers = 16;
  static constexpr std::chrono::microseconds kLongestGap{5}, kHelpersPatience{1000};

  enum class State { done, offered, taken };
  struct alignas(128) Slice {
    std::atomic<State> state = State::done;
    std::atomic<bool> has_helper = false;
  };

  // The caller takes the slices of helpers that are late, and waits only for those that have begun.
  void share(const StridedCopy& copy) {
    copy_ = copy;
    for (std::size_t slice = threads_; slice-- > 0;)
      slices_[slice].state.store(State::offered, std::memory_order_release);
    for (std::size_t slice = 0; slice < threads_; ++slice) take(slice);
    for (const Slice& slice : slices_) {
      while (slice.state != State::done) std::this_thread::yield();
    }
  }

  bool take(std::size_t slice) {
    State expected = State::offered;
    std::atomic<State>& state = slices_[slice].state;
    if (state != expected || !state.compare_exchange_strong(expected, State::taken)) return false;
    copy_slice(copy_, static_cast<std::int64_t>(slice), static_cast<std::int64_t>(threads_));
    state.store(State::done, std::memory_order_release);
    return true;
  }

  void help(std::size_t slice) {
    for (auto last_work = Clock::now(); Clock::now() - last_work < kHelpersPatience;) {
      if (take(slice)) last_work = Clock::now();
      std::this_thread::yield();
    }
    slices_[slice].has_helper = false;
  }

  // Also in place of those that have given up during a long page fault.
  void start_helpers() try {
    const auto helped = std::span(slices_).subspan(1, threads_ - 1);
    if (std::ranges::all_of(helped, [](const Slice& slice) { return slice.has_helper.load(); })) return;
    start_driver([&] {
      for (std::size_t slice = 1; slice < threads_; ++slice) {
        if (!slices_[slice].has_helper.exchange(true)) std::thread(&CopyTeam::help, this, slice).detach();
      }
    });
  } catch (const std::exception&) {
    // The caller takes that slice from now on.
  }

  const std::size_t threads_ = std::clamp<std::size_t>(static_cast<std::size_t>(usable_cores()), 1, kMaxThreads);
  std::mutex mutex_;
  Clock::time_point last_end_;
  long copies_in_a_row_ = 0;
  StridedCopy copy_{};
  std::array<Slice, kMaxThreads> slices_;
};

std::atomic<std::int64_t> expected_length = 0, expected_rows = 0;

}  // namespace

void expect_transpositions(std::int64_t order, int count) noexcept {
  expected_length = order;
  expected_rows = order * count;
}

bool copy_strided(const StridedCopy* copy) noexcept {
  if (copy->count != expected_length || expected_rows-- <= 0) return false;
  as_guest([&] { immortal<CopyTeam>().copy(*copy); });
  return true;
}

}  // namespace xs::compat::blas
