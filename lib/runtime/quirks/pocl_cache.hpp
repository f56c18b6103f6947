// PoCL offers no device, or builds no kernel, without a cache folder that it can write to and run code from.
#pragma once

#include <filesystem>
#include <string>

namespace xs {

// Why PoCL cannot use the folder that the environment gives it; empty if it can.
std::string pocl_cache_error();

// While it lives, a PoCL that starts and has no usable folder gets this user's own under TMPDIR, unless
// POCL_CACHE_DIR is set. It must be in place before the first OpenCL call: loaders start every driver there, and PoCL
// tries only once.
class SparePoclCache {
 public:
  SparePoclCache();
  SparePoclCache(const SparePoclCache&) = delete;
  SparePoclCache& operator=(const SparePoclCache&) = delete;
  ~SparePoclCache();

 private:
  std::filesystem::path folder_;  // empty if it is not needed
};

}  // namespace xs
