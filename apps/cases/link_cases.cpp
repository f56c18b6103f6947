#include "cases/link_cases.hpp"

#include <cstring>

#include "cases/transfer_case.hpp"
#include "runtime/memory/transfer.hpp"

namespace xs::apps {
namespace {

bool holds(Stream& stream, const OwnedMemory& array, const std::vector<unsigned char>& pattern) {
  std::vector<unsigned char> found(pattern.size());
  download(stream, array.view(), found.data(), found.size());
  return found == pattern;
}

Work transfer_of(const std::string& name, std::size_t bytes, int copies) {
  return {"transfer", "", name, static_cast<long>(bytes), 0, copies * static_cast<double>(bytes)};
}

}  // namespace

TwoWayCase::TwoWayCase(Stream& stream, std::size_t bytes)
    : Case(stream, transfer_of("pinned_both", bytes, 2)),
      going_up_(random_bytes(bytes)),
      coming_down_(going_up_.rbegin(), going_up_.rend()),
      from_host_(stream.device(), bytes, Placement::pinned_host),
      to_host_(stream.device(), bytes, Placement::pinned_host),
      from_device_(stream.device(), bytes),
      to_device_(stream.device(), bytes),
      other_(stream.device(), "other direction") {
  std::memcpy(from_host_.get(), going_up_.data(), bytes);
  upload(*other_, coming_down_.data(), from_device_.view(), bytes);
}

// A driver may hold a command back until its queue is flushed, and the two would then run one after the other.
void TwoWayCase::run() {
  upload(stream_, from_host_.get(), to_device_.view(), going_up_.size());
  stream_.flush();
  download(*other_, from_device_.view(), to_host_.get(), coming_down_.size());
  other_->flush();
}

void TwoWayCase::wait() {
  stream_.synchronize();
  other_->synchronize();
}

double TwoWayCase::time(int calls) {
  return time_round([&] { run(); }, [&] { wait(); }, calls);
}

Check TwoWayCase::check() {
  fill(stream_, to_device_.view(), going_up_.size(), kPoison);
  wait();
  std::memset(to_host_.get(), kPoison, coming_down_.size());
  run();
  wait();
  const bool is_right = holds(stream_, to_device_, going_up_) &&
                        std::memcmp(to_host_.get(), coming_down_.data(), coming_down_.size()) == 0;
  return {is_right ? 0.0 : 1.0, is_right};
}

PeerCase::PeerCase(Stream& stream, Device& peer, const std::string& name, std::size_t bytes)
    : Case(stream, transfer_of(name, bytes, 1)),
      pattern_(random_bytes(bytes)),
      source_(stream.device(), bytes),
      target_(peer, bytes),
      on_peer_(peer, "peer") {
  upload(stream, pattern_.data(), source_.view(), bytes);
}

void PeerCase::run() { copy(stream_, source_.view(), target_.view(), pattern_.size()); }

Check PeerCase::check() {
  fill(*on_peer_, target_.view(), pattern_.size(), kPoison);
  on_peer_->synchronize();
  run();
  stream_.synchronize();
  const bool is_right = holds(*on_peer_, target_, pattern_);
  return {is_right ? 0.0 : 1.0, is_right};
}

}  // namespace xs::apps
