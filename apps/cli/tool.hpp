// What all the tools share: options, the choice of device, messages and exit status.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "cli/command_line.hpp"
#include "runtime/device/device.hpp"

namespace xs::apps {

enum class Exit { done = 0, failed = 1, bad_usage = 2, no_device = 3 };

struct CommonOptions {
  void add_to(CommandLine& command_line, const std::string& variants = "tensor, portable or cpu");
  // Only --db and --json, for commands that need no device.
  void add_store_options_to(CommandLine& command_line);

  // The index in xsinfo's list of --device, or of the library's own choice.
  [[nodiscard]] std::size_t device_index() const;
  [[nodiscard]] Device& open_device() const;
  // --variant, or else LIBXSTREAM_VARIANT.
  [[nodiscard]] std::string forced_variant() const;

  std::string device;
  std::string variant;
  std::string database;
  bool json = false;
  bool no_record = false;
};

// To a tool, a device that lacks the type is no usable device.
void require_usable(const DeviceInfo& device, ElementType type);

// Runs `body`, and turns what it throws into a message and an exit status.
int run_tool(const char* name, const std::function<Exit()>& body) noexcept;

std::string tool_name();

// A line on stderr, behind the tool's name.
void say(std::string_view message);

// A bar on stderr while it lives, if that is a terminal.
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
