#include "cli/device_loop.hpp"

#include <algorithm>

#include "cli/tool.hpp"
#include "runtime/runtime.hpp"
#include "support/format.hpp"

namespace xs::apps {

std::size_t DeviceLoop::current() {
  if (has_started()) return devices_.at(position_);
  runtime().require_device();
  devices_ = runtime().selection().visible;
  const std::vector<DeviceInfo>& all = runtime().inventory().devices;
  for (std::size_t index = 0; index < all.size(); ++index) {
    // Whoever accepts a node must learn of a GPU that is not tried.
    if (all[index].kind != DeviceKind::cpu && std::ranges::count(devices_, index) == 0)
      say(formatted("device {} ({}) is left out, being {}", index, all[index].name,
                    runtime().selection().reasons[index]));
  }
  return devices_.front();
}

bool DeviceLoop::advance() {
  if (position_ + 1 >= devices_.size()) return false;
  if (Device* done = runtime().find_open(devices_[position_])) done->trim_pools();
  ++position_;
  return true;
}

DeviceLoop& device_loop() {
  static DeviceLoop loop;
  return loop;
}

}  // namespace xs::apps
