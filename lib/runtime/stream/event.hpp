#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "runtime/stream/stream.hpp"

namespace xs {

// A point in a stream, like CUDA's event: it can be recorded repeatedly, and counts as occurred until the first time.
//
// DBCSR records an event for each stack that only its own stream waits for. So an event that is recorded again without
// ever having been needed gets no marker. Should it be needed after all, it gets one then, which may cover later work
// too.
class Event {
 public:
  explicit Event(bool is_timed = false) : is_timed_(is_timed) {}

  void record(Stream& stream);
  [[nodiscard]] bool has_occurred() const;
  void synchronize() const;
  // Later work on `stream` waits for the point that was recorded last, even if the event is then recorded again.
  void hold_back(Stream& stream) const;
  // By the device's clock. Both events must be timed ones, and this waits for them.
  [[nodiscard]] double seconds_since(const Event& start) const;

 private:
  struct Record {
    cl::Event marker;  // null if the stream was idle, or if the marker is put off
    std::shared_ptr<StreamHealth> health;
    const Device* device = nullptr;
    bool has_external_dependencies = false;
    std::weak_ptr<Stream> put_off_on{};
    std::atomic<bool> has_passed = false;

    [[nodiscard]] bool poll();
    void wait();
  };

  // The last record, with its marker. Null if there is none, or if it is one of `other_than`.
  std::shared_ptr<Record> needed_record(const Stream* other_than = nullptr) const;
  static cl::Event take_time(Stream& stream);

  bool is_timed_;
  mutable std::mutex mutex_;
  std::shared_ptr<Record> record_;
  mutable bool was_ever_needed_ = false;
};

}  // namespace xs
