#include "runtime/log.hpp"

#include <cstdio>
#include <mutex>
#include <set>
#include <string>

#include "runtime/format.hpp"
#include "runtime/immortal.hpp"
#include "runtime/settings.hpp"

namespace xs {
namespace {

struct Printed {
  std::mutex mutex;
  std::set<std::string> texts;
};

void print_once(const std::string& text) {
  // Texts hold addresses and sizes, so a failing loop could otherwise print, and remember, without end.
  constexpr std::size_t kMostTexts = 200;
  auto& printed = immortal<Printed>();
  const std::lock_guard lock(printed.mutex);
  if (printed.texts.size() >= kMostTexts || !printed.texts.insert(text).second) return;
  log_line(text);
  if (printed.texts.size() == kMostTexts) log_line("further warnings and errors are not printed");
}

}  // namespace

bool is_verbose(Verbosity level) { return settings().verbosity >= static_cast<int>(level); }

void log_line(std::string_view text) { std::fputs(formatted("libxstream: {}\n", text).c_str(), stderr); }

void warn_once(std::string_view text) { print_once(formatted("warning: {}", text)); }

void report_error_once(std::string_view text) { print_once(formatted("error: {}", text)); }

}  // namespace xs
