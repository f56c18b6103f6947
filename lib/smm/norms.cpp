#include "smm/norms.hpp"

#include <memory>
#include <mutex>

#include "runtime/device/device.hpp"
#include "runtime/program/kernel.hpp"
#include "smm/arguments.hpp"
#include "smm/multiply.hpp"

namespace xs::smm {
namespace {

// Built on first use, not in the constructor: Device::state holds a lock that other families need.
class NormsKernel {
 public:
  explicit NormsKernel(Device& device) : device_(device) {}

  [[nodiscard]] std::size_t group() const { return device_.info().kind == DeviceKind::cpu ? 1 : 64; }

  Kernel& get() {
    const std::lock_guard lock(mutex_);
    if (!kernel_) {
      ProgramSource source{"block norms", "", ""};
      source.add({"smm/norms.cl"}).define("GROUP", static_cast<long>(group()));
      kernel_ = std::make_unique<Kernel>(device_.programs().get(source), "squared_norms", source.label);
    }
    return *kernel_;
  }

 private:
  Device& device_;
  std::mutex mutex_;
  std::unique_ptr<Kernel> kernel_;
};

}  // namespace

void squared_norms(Stream& stream, const BufferView& data, int count, const BufferView& offsets,
                   const BufferView& lengths, const BufferView& norms) {
  if (!has_work({1, 1, 1}, count)) return;
  require_type(stream.device().info(), ElementType::real8);
  check_array(stream, data, sizeof(double), 0, "the matrix");
  check_array(stream, offsets, sizeof(int), count, "the list of offsets");
  check_array(stream, lengths, sizeof(int), count, "the list of lengths");
  check_array(stream, norms, sizeof(float), count, "the list of norms");
  auto& kernel = stream.device().state<NormsKernel>();
  kernel.get().launch(stream, {static_cast<std::size_t>(count), kernel.group()}, nullptr, Array(data, sizeof(double)),
                      Array(offsets, sizeof(int)), Array(lengths, sizeof(int)), Array(norms, sizeof(float)));
}

}  // namespace xs::smm
