#include "cli/tool.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <numeric>

#include "runtime/error.hpp"
#include "runtime/runtime.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

constexpr const char* kEraseLine = "\r\033[K";
const char* running_tool = "";

Exit explain_failure() {
  try {
    throw;
  } catch (const UsageError& error) {
    say(error.what());
    return Exit::bad_usage;
  } catch (const std::exception&) {
    const Error error = current_error();
    say(error.what());
    return error.status() == Status::no_device ? Exit::no_device : Exit::failed;
  }
}

}  // namespace

void CommonOptions::add_to(CommandLine& command_line, const std::vector<std::string>& variants) {
  command_line.option("--device", "INDEX|NAME", device, "A device's number in xsinfo's list, or part of its name");
  command_line.option("--variant", "NAME", variant, "Force a kernel variant: " + joined(variants, ", "));
  command_line.flag("--no-record", no_record, "Leave the results database alone");
  add_store_options_to(command_line);
}

void CommonOptions::add_store_options_to(CommandLine& command_line) {
  command_line.option("--db", "FILE", database, "The results database (default ~/.local/share/libxstream/results.db)");
  command_line.flag("--json", json, "Print one JSON document in place of the tables");
}

std::size_t CommonOptions::device_index() const {
  const auto& devices = runtime().inventory().devices;
  if (device.empty() || devices.empty()) return runtime().active_index();
  std::vector<std::size_t> all(devices.size());
  std::iota(all.begin(), all.end(), 0);
  if (const auto found = find_device(devices, all, trimmed(device))) return *found;
  std::vector<std::string> known;
  for (const std::size_t index : all) known.push_back(formatted("{}: {}", index, devices[index].name));
  refuse("unknown device '{}'; the devices are:\n  {}", device, joined(known, "\n  "));
}

Device& CommonOptions::open_device() const { return runtime().open(device_index()); }

std::string CommonOptions::forced_variant() const { return variant.empty() ? settings().variant : lowercase(variant); }

void require_usable(const DeviceInfo& device, ElementType type) {
  if (const std::string unsupported_reason = unsupported_type_reason(device, type); !unsupported_reason.empty())
    throw Error(Status::no_device, unsupported_reason);
}

int run_tool(const char* name, const std::function<Exit()>& body) noexcept {
  running_tool = name;
  try {
    const Exit status = body();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw std::runtime_error("cannot write to stdout");
    return static_cast<int>(status);
  } catch (const std::exception&) {
    return static_cast<int>(explain_failure());
  }
}

std::string tool_name() { return running_tool; }

void say(std::string_view message) {
  std::fflush(stdout);
  std::fputs(formatted("{}{}: {}\n", ::isatty(STDERR_FILENO) != 0 ? kEraseLine : "", running_tool, message).c_str(),
             stderr);
}

ProgressBar::ProgressBar() : is_terminal_(::isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (is_terminal_) std::fputs(kEraseLine, stderr);
}

void ProgressBar::show(double fraction, std::string_view text) const {
  constexpr int kWidth = 16;
  if (!is_terminal_) return;
  const std::string filled(static_cast<std::size_t>(std::clamp(fraction, 0.0, 1.0) * kWidth), '#');
  std::fputs(formatted("{}[{:<{}}] {:.60}", kEraseLine, filled, kWidth, text).c_str(), stderr);
}

}  // namespace xs::apps
