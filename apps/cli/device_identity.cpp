#include "cli/device_identity.hpp"

#include <algorithm>
#include <array>

#include "runtime/runtime.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace xs::apps {
namespace {

std::string uuid_of(const cl::Device& device) {
  constexpr cl_device_info kUuid = 0x106A;  // of cl_khr_device_uuid
  std::array<unsigned char, 16> bytes{};
  if (clGetDeviceInfo(device(), kUuid, bytes.size(), bytes.data(), nullptr) != CL_SUCCESS) return "";
  if (bytes == decltype(bytes){}) return "";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); ++at)
    text += formatted("{}{:02x}", at >= 4 && at <= 10 && at % 2 == 0 ? "-" : "", bytes.at(at));
  return text;
}

}  // namespace

bool DeviceIdentity::is_named_by(std::string_view text) const {
  const std::string name = lowercase(text);
  if (!uuid.empty() && (name == uuid || name == "gpu-" + uuid)) return true;
  return !pci_address.empty() && (name == pci_address || name == "0000" + pci_address || "0000:" + name == pci_address);
}

std::optional<int> parse_device_index(std::string_view text) {
  const std::optional<int> number = parse_int(text);
  return number && *number < 100 ? number : std::nullopt;
}

DeviceIdentity identity_of(const DeviceInfo& device) {
  if (device.handle() == nullptr) return {};
  const std::vector<DeviceInfo>& all = runtime().inventory().devices;
  const auto found = std::ranges::find_if(all, [&](const DeviceInfo& one) { return one.handle() == device.handle(); });
  return {found == all.end() ? std::nullopt : std::optional(found - all.begin()), device.pci_address,
          uuid_of(device.handle)};
}

}  // namespace xs::apps
