#include "support/log.hpp"

#include <cstdio>
#include <mutex>
#include <set>
#include <string>

#include "support/format.hpp"
#include "support/immortal.hpp"

namespace xs {
namespace {

struct Printed {
  std::mutex mutex;
  std::set<std::string> texts;
};

void print_once(const std::string& text) {
  // Messages contain addresses and sizes, so a failing loop can produce new ones without end.
  constexpr std::size_t kMaxTexts = 200;
  auto& printed = immortal<Printed>();
  const std::lock_guard lock(printed.mutex);
  if (printed.texts.size() >= kMaxTexts || !printed.texts.insert(text).second) return;
  log_line(text);
  if (printed.texts.size() == kMaxTexts) log_line("further warnings and errors are not printed");
}

}  // namespace

void log_line(std::string_view text) { std::fputs(formatted("libxstream: {}\n", text).c_str(), stderr); }

void warn_once(std::string_view text) { print_once(formatted("warning: {}", text)); }

void report_error_once(std::string_view text) { print_once(formatted("error: {}", text)); }

}  // namespace xs
