// --device all. run_tool() runs a tool's whole body once for each device, so a tool only ever deals with one.
#pragma once

#include <cstddef>
#include <vector>

namespace xs::apps {

class DeviceLoop {
 public:
  // The index in xsinfo's list of the device whose turn it is. The first call starts the loop, over the devices that
  // programs use.
  std::size_t current();
  // Gives the memory of the last device back. False if that was all.
  bool advance();

  [[nodiscard]] bool has_started() const { return !devices_.empty(); }
  [[nodiscard]] bool is_past_first() const { return position_ > 0; }

 private:
  std::vector<std::size_t> devices_;
  std::size_t position_ = 0;
};

DeviceLoop& device_loop();

}  // namespace xs::apps
