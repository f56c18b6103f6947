// A device's kernels for the emulation, each built on first use. Any number of threads may ask at once.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "ozaki/product.hpp"

namespace xs::ozaki {

// Rows of A, and columns of B, with NaN or Inf that are computed natively beside an emulation.
inline constexpr int kMaxListed = 15;

struct GuardKernels {
  explicit GuardKernels(const cl::Program& program);

  Kernel scan, summarize, magnitudes, judge;
};

struct SchemeKernels {
  SchemeKernels(const cl::Program& program, const std::string& label);

  Kernel cut, combine;
};

// All throw Status::build if the device cannot run what is asked for.
class Kernels {
 public:
  explicit Kernels(Device& device) : device_(device) {}

  GuardKernels& guard();
  SchemeKernels& of(const Scheme& scheme);
  // `forced` if it works, or else the best variant that does.
  Product& product(int digit_bytes, const std::string& forced);
  // CrtTables for this count.
  BufferView crt_tables(int count);

 private:
  Device& device_;
  std::mutex mutex_;
  std::optional<GuardKernels> guard_;
  std::map<std::pair<Method, int>, SchemeKernels> schemes_;
  std::map<std::pair<int, std::string>, std::unique_ptr<Product>> products_;
  std::map<int, cl::Buffer> tables_;
};

}  // namespace xs::ozaki
