#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace xs {

struct CachedProgram {
  std::string binary;
  std::string verdict;  // of the first-use check
};

// Compiled programs on disk, one file each. A damaged or foreign file is a miss, and a folder that cannot be
// written is no error.
class DiskCache {
 public:
  // An empty folder turns the cache off. Past `most_bytes`, the programs that were used longest ago are deleted.
  explicit DiskCache(const std::filesystem::path& folder, std::size_t most_bytes = SIZE_MAX);

  [[nodiscard]] bool is_enabled() const { return !folder_.empty(); }
  // `identity` is everything that the binary depends on.
  [[nodiscard]] std::optional<CachedProgram> load(const std::string& identity) const;
  void store(const std::string& identity, const CachedProgram& program) const;

 private:
  [[nodiscard]] std::filesystem::path file_for(const std::string& identity) const;

  void keep_within_cap() const;

  std::filesystem::path folder_;
  std::size_t most_bytes_;
  mutable std::atomic<std::size_t> stored_since_count_;
};

}  // namespace xs
