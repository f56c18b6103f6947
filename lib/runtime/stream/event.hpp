#pragma once

#include <memory>
#include <mutex>

#include "runtime/stream/stream.hpp"

namespace xs {

// A point in a stream, like CUDA's event: it can be recorded repeatedly, and counts as occurred until the first time.
class Event {
 public:
  void record(Stream& stream);
  [[nodiscard]] bool has_occurred() const;
  void synchronize() const;
  // Later work on `stream` waits for the point that was recorded last, even if the event is then recorded again.
  void hold_back(Stream& stream) const;

 private:
  struct Record {
    cl::Event marker;
    std::shared_ptr<StreamHealth> health;
    const Device* device = nullptr;
    bool has_external_dependencies = false;

    [[nodiscard]] bool poll() const;
    void wait() const;
  };

  [[nodiscard]] std::shared_ptr<const Record> latest() const;

  mutable std::mutex mutex_;
  std::shared_ptr<const Record> record_;
};

// Enqueues a marker and stores it in `event`, unless that is null. It does not flush, and ignores a failure.
void mark_for_timing(Stream& stream, cl_event* event);

}  // namespace xs
