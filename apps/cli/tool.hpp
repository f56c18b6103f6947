// What all the tools share: options, the choice of device, messages and exit status.
#pragma once

#include <cstddef>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command_line.hpp"
#include "runtime/device/device.hpp"

namespace xs::apps {

enum class Exit { done = 0, failed = 1, bad_usage = 2, no_device = 3 };

class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted; the same command resumes") {}
};

struct CommonOptions {
  // `variants` are those of the families that the tool runs.
  void add_to(CommandLine& command_line, const std::vector<std::string>& variants);
  // Only --db and --json, for commands that need no device.
  void add_store_options_to(CommandLine& command_line);

  // The index in xsinfo's list of --device, or of the library's own choice. With --device all, run_tool() comes back
  // for each.
  [[nodiscard]] std::size_t device_index() const;
  [[nodiscard]] Device& open_device() const;
  // --variant, or else LIBXSTREAM_VARIANT.
  [[nodiscard]] std::string forced_variant() const;

  std::string device;
  std::string variant;
  std::string database;
  std::string label;
  bool json = false;
  bool no_record = false;
};

// Throws Status::no_device, which a tool reports as "no usable device", if the device lacks the type.
void require_usable(const DeviceInfo& device, ElementType type);

// Runs `body`, with --device all once for each device, and turns what it throws into a message and an exit status.
int run_tool(const char* name, const std::function<Exit()>& body) noexcept;

std::string tool_name();

// Prints "TOOL: message" on stderr.
void say(std::string_view message);

// Shown on stderr if that is a terminal, and erased by the destructor.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(double fraction, std::string_view text) const;

 private:
  bool is_terminal_;
};

}  // namespace xs::apps
