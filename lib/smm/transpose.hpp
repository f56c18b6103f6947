#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>

#include "runtime/device/device.hpp"
#include "runtime/element_type.hpp"
#include "runtime/program/kernel.hpp"

namespace xs::smm {

inline constexpr int kLargestTransposeArea = 80 * 80;

// In-place transposes of m x n blocks. The kernels take the extents at run time, so a few serve all shapes.
class Transposer {
 public:
  explicit Transposer(Device& device);
  // Tensor cores do not help here: every GPU variant means the portable kernel.
  Transposer(Device& device, std::string_view forced_variant);

  [[nodiscard]] std::string_view variant() const { return is_for_cpu_ ? "cpu" : "portable"; }

  // `offsets` holds `count` zero-based offsets into `data`.
  void transpose(Stream& stream, ElementType type, int m, int n, const BufferView& offsets, int count,
                 const BufferView& data);

 private:
  Kernel& kernel_for(std::size_t word_size, int capacity);

  Device& device_;
  bool is_for_cpu_;
  int group_;
  std::mutex mutex_;
  std::map<std::pair<std::size_t, int>, std::unique_ptr<Kernel>> kernels_;
};

}  // namespace xs::smm
