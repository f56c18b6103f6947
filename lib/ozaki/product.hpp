// The batched integer product that all schemes share. kernels/ozaki/layout.cl describes its operands.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ozaki/tiling.hpp"
#include "runtime/device/device.hpp"
#include "runtime/program/kernel.hpp"

namespace xs::ozaki {

struct ProductVariant {
  const char* name;
  std::size_t group_size;
  std::size_t groups_per_job;  // 0: a work-group to a compute unit, which takes job after job
  const char* needs;
  bool (*can_run)(const DeviceInfo&);
  bool is_for_cpu = false;
  const char* options = "";  // for the compiler
  std::string (*rewrite_binary)(std::string) = nullptr;
};

// The best first.
std::span<const ProductVariant> product_variants();
// Null if there is none of that name.
const ProductVariant* find_product_variant(std::string_view name);
// Why it cannot be forced on the device; empty if it can.
std::string unsupported_variant_reason(std::string_view name, const DeviceInfo& device);

// The definitions that every kernel of the emulation begins with.
ProgramSource common_source(const DeviceInfo& device, std::string label);
ProgramSource product_source(const DeviceInfo& device, const ProductVariant& variant, int digit_bytes);

enum class Output {
  residues,  // plane by plane, modulo kModuli
  sums,      // plane p has all pairs of slices that lie p places below the leading pair
  added,     // the same, added to what is there
};

struct ProductArrays {
  BufferView a, b, sums;
};

class Product {
 public:
  // Throws Status::build if the kernel does not compile, or gets a case with a known answer wrong.
  Product(Device& device, const ProductVariant& variant, int digit_bytes, const ProgramSource& source);

  void launch(Stream& stream, const ProductArrays& arrays, const Extents& extents, int planes, Output output);

  [[nodiscard]] const ProductVariant& variant() const { return variant_; }
  [[nodiscard]] int digit_bytes() const { return digit_bytes_; }

 private:
  const ProductVariant& variant_;
  int digit_bytes_;
  std::optional<Kernel> kernel_;
};

// What the product gets wrong; empty if nothing.
std::string check_on_first_use(Device& device, Product& product);

}  // namespace xs::ozaki
