#include "runtime/profile/stack_samples.hpp"

#include <algorithm>
#include <climits>

#include "runtime/batch_job.hpp"
#include "runtime/settings.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "support/immortal.hpp"
#include "support/log.hpp"

namespace xs {
namespace {

std::size_t bytes_of(const StackEntries& entries) { return entries.size() * sizeof entries[0]; }

// What lies before the first block of each array is left out, in steps that keep the blocks' alignment.
std::string lines_of(const StackEntries& entries) {
  constexpr int kStep = 1024;
  std::array<int, 3> start = {INT_MAX, INT_MAX, INT_MAX};
  for (const auto& entry : entries) {
    for (std::size_t array = 0; array < 3; ++array)
      start[array] = std::min(start[array], entry[3 + array] / kStep * kStep);
  }
  std::string text = "m n k a b c\n";
  for (const auto& [m, n, k, a, b, c] : entries)
    text += formatted("{} {} {} {} {} {}\n", m, n, k, 1L + a - start[0], 1L + b - start[1], 1L + c - start[2]);
  return text;
}

}  // namespace

void StackSamples::offer(const OfferedStack& stack, const std::function<StackEntries()>& fetch) {
  constexpr std::size_t kMostKinds = 4096, kSamples = 5;
  std::unique_lock lock(mutex_);
  if (kinds_.size() >= kMostKinds && !kinds_.contains(stack.kind))
    return warn_once(formatted("stacks are recorded for the first {} shapes only", kMostKinds));
  Kind& kind = kinds_[stack.kind];
  kind.is_mixed = stack.is_mixed;
  kind.stacks += 1;
  kind.products += stack.size;
  kind.flops += stack.flops;
  // Efraimidis and Spirakis: the lowest of such lots are a weighted sample.
  const double lot = std::exponential_distribution<double>(stack.size)(random_);
  if (lot >= kind.lot_to_beat) return;
  lock.unlock();
  StackEntries entries = fetch();
  if (entries.empty()) return;
  lock.lock();
  bytes_ += bytes_of(entries);
  kind.drawn.emplace(lot, std::move(entries));
  if (kind.drawn.size() > kSamples) drop_last(kind);
  keep_within_bounds();
}

void StackSamples::drop_last(Kind& kind) {
  const auto last = kind.drawn.extract(std::prev(kind.drawn.end()));
  bytes_ -= bytes_of(last.mapped());
  kind.lot_to_beat = std::min(kind.lot_to_beat, last.key());
}

// Second samples go first, and among equals those of the kind with the least arithmetic.
void StackSamples::keep_within_bounds() {
  while (bytes_ > most_bytes_) {
    Kind& least = std::ranges::min_element(kinds_, {}, [](const auto& named) {
                    const Kind& kind = named.second;
                    return std::tuple(kind.drawn.empty(), kind.drawn.size() == 1, kind.flops);
                  })->second;
    drop_last(least);
  }
}

void StackSamples::for_each_file(const std::function<void(const std::string&, const std::string&)>& write) {
  const std::lock_guard lock(mutex_);
  for (const auto& [name, kind] : kinds_) {
    std::vector<const StackEntries*> by_length;
    for (const auto& [lot, entries] : kind.drawn) by_length.push_back(&entries);
    std::ranges::stable_sort(by_length, {}, &StackEntries::size);
    const std::string title = formatted("# drawn from {:.0f} stacks with {:.0f} products and {:.4g} GFLOP\n",
                                        kind.stacks, kind.products, 1e-9 * kind.flops);
    for (std::size_t index = 0; index < by_length.size(); ++index) {
      if (kind.is_mixed) {
        write(formatted("{}-{}.stack", name, index + 1), title + lines_of(*by_length[index]));
      } else if (index == by_length.size() / 2) {
        write(name + ".stack", title + lines_of(*by_length[index]));
      }
    }
  }
}

// Ranks have much the same stacks, and a thousand of them would fill the folder.
bool is_recording_stacks() {
  constexpr int kRecordingRanks = 4;
  return !settings().record_folder.empty() && settings().rank.value_or(Rank{}).index < kRecordingRanks;
}

StackSamples& stack_samples() { return immortal<StackSamples>(); }

void save_stack_samples() {
  if (!is_recording_stacks()) return;
  try {
    stack_samples().for_each_file([](const std::string& name, const std::string& text) {
      std::filesystem::create_directories(settings().record_folder);
      write_file_atomically(path_for_task(settings().record_folder / name), text);
    });
  } catch (const std::exception& error) {
    warn_once(formatted("the recorded stacks are not saved: {}", error.what()));
  }
}

}  // namespace xs
