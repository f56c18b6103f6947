// What tells two like devices of a host apart.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/device/device_info.hpp"

namespace xs::apps {

// What the driver does not say is empty.
struct DeviceIdentity {
  std::optional<long> index{};  // in xsinfo's list
  std::string pci_address{}, uuid{};

  // Whether `text` is the PCI address or the UUID, also as lspci and nvidia-smi print them.
  [[nodiscard]] bool is_named_by(std::string_view text) const;
};

DeviceIdentity identity_of(const DeviceInfo& device);

}  // namespace xs::apps
