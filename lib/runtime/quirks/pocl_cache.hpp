// PoCL offers no device, or builds no kernel, without a cache folder that it can write to and run code from.
// Can go when every supported PoCL falls back to a temporary folder by itself.
#pragma once

#include <filesystem>
#include <string>

namespace xs {

// Why PoCL cannot use the folder that the environment gives it; empty if it can.
std::string pocl_cache_error();

// If PoCL's usual folder is unusable and POCL_CACHE_DIR is not set, this sets it to a private folder under TMPDIR for
// the object's lifetime. Make it before the first OpenCL call: the loader starts every driver there, and PoCL tries
// only once.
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
