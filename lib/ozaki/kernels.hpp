// A device's kernels for the emulation, each built and checked on first use.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "ozaki/product.hpp"

namespace xs::ozaki {

// Up to this many rows of A, and columns of B, may hold NaN or Inf. Each costs a native matrix-vector product. With
// their count, they make a list of 64 bytes.
inline constexpr int kMaxListed = 15;

// The work-group of all kernels but the product, as kernels/ozaki/operand.cl and result.cl lay it out.
inline constexpr std::size_t kGroupSize = 256;

struct GuardKernels {
  explicit GuardKernels(const cl::Program& program);

  Kernel scan, summarize, magnitudes, judge;
};

struct SchemeKernels {
  SchemeKernels(const cl::Program& program, const std::string& label);

  Kernel cut, combine;
};

// All throw as build_plan() does. A kernel's first-use check runs with the checked ones that it is given.
class EmulationKernels {
 public:
  explicit EmulationKernels(Device& device) : device_(device) {}

  std::shared_ptr<Products::Plan> product(int digit_bytes, const Preference& preference);
  std::shared_ptr<GuardKernels> guard(Products::Plan& int8_product);
  std::shared_ptr<SchemeKernels> of(const Scheme& scheme, GuardKernels& guard, Products::Plan& product);
  // CrtTables for this count.
  BufferView crt_tables(int count);

 private:
  Device& device_;
  BuildOnce<std::pair<std::string, bool>, Selector<Products>> selectors_;  // by preference, which each call may set
  BuildOnce<int, GuardKernels> guard_;
  BuildOnce<std::pair<Method, int>, SchemeKernels> schemes_;
  BuildOnce<int, cl::Buffer> tables_;
};

}  // namespace xs::ozaki
