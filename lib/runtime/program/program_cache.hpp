#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "runtime/device/device_info.hpp"
#include "runtime/program/disk_cache.hpp"

namespace xs {

struct ProgramSource {
  std::string label;  // for messages
  std::string text;
  std::string options;
  // If set, the compiler's binary is passed through this and built again.
  std::string (*rewrite_binary)(std::string) = nullptr;

  // Appends files of kernels/, such as "smm/cpu.cl".
  ProgramSource& add(std::initializer_list<std::string_view> files);
  ProgramSource& define(std::string_view name, long value);
  // Appends common/atomics.cl, with what it needs to reach the device's own atomic addition.
  ProgramSource& add_atomics(const DeviceInfo& device);
};

// Runs a freshly built program on a case with a known answer. Returns what is wrong, or nothing.
using FirstUseCheck = std::function<std::string(const cl::Program&)>;

// One device's programs, compiled once. Different programs compile in parallel. Past DeviceInfo::max_programs, the one
// that was asked for longest ago leaves the memory.
class ProgramCache {
 public:
  ProgramCache(const DeviceInfo& device, const cl::Context& context, const std::filesystem::path& folder);

  // Throws Status::build if the program does not compile or fails `check`, whose verdict is kept. Only a pass goes to
  // the disk.
  cl::Program get(const ProgramSource& source, const FirstUseCheck& check = {});
  // Drops the programs held in memory. No other thread may be inside get().
  void forget();

  // The programs held in memory. A source that does not compile leaves nothing behind.
  [[nodiscard]] std::size_t size() const;

 private:
  struct Entry {
    int visitors = 0;  // threads inside get(); under the table's lock
    std::uint64_t last_use = 0;
    std::mutex mutex;
    cl::Program program;
    CachedProgram cached;  // the binary is kept only until there is a verdict
  };

  using Entries = std::map<std::string, Entry>;

  cl::Program provide(const std::string& identity, const ProgramSource& source, const FirstUseCheck& check,
                      Entry& entry);
  void leave(Entries::iterator place);
  bool load(const std::string& identity, const ProgramSource& source, Entry& entry);
  [[nodiscard]] cl::Program compile(const ProgramSource& source) const;
  void build(const cl::Program& program, const ProgramSource& source) const;

  const DeviceInfo& device_;
  const cl::Context& context_;
  DiskCache disk_;
  mutable std::mutex mutex_;
  Entries entries_;
  std::uint64_t clock_ = 0;
};

}  // namespace xs
