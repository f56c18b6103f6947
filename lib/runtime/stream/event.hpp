#pragma once

#include <memory>
#include <mutex>

#include "runtime/stream/stream.hpp"

namespace xs {

// A point in a stream that can be recorded again and again. Before the first record it has occurred.
class Event {
 public:
  void record(Stream& stream);
  [[nodiscard]] bool has_occurred() const;
  void synchronize() const;
  // Later work on `stream` waits for the current record.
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

// A marker behind all the work so far becomes `event`, unless that is null. It does not flush, and a refusal only costs
// the timing.
void mark_for_timing(Stream& stream, cl_event* event);

}  // namespace xs
