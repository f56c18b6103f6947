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

// For filters that also take part of a name: 0 is an index and not a digit of "H100", but 100 and 4090 are in names.
std::optional<int> parse_device_index(std::string_view text);

}  // namespace xs::apps
