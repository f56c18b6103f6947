#include <array>

#include "results/store.hpp"

namespace xs::apps {

// `position` numbers a run's rows in each table, so that a merge can tell which of them it already has.
std::span<const char* const> schema_steps() {
  static constexpr std::array kSteps = {R"(
CREATE TABLE runs (
  id INTEGER PRIMARY KEY, uid TEXT NOT NULL UNIQUE,
  tool TEXT NOT NULL, version TEXT NOT NULL, command TEXT NOT NULL, job TEXT NOT NULL, host TEXT NOT NULL,
  device TEXT NOT NULL, platform TEXT NOT NULL, driver TEXT NOT NULL, started_at TEXT NOT NULL, finished_at TEXT);
CREATE TABLE measurements (
  id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, position INTEGER NOT NULL,
  routine TEXT NOT NULL, type TEXT NOT NULL, problem TEXT NOT NULL, size INTEGER NOT NULL,
  variant TEXT NOT NULL, origin TEXT NOT NULL, parameters TEXT NOT NULL,
  seconds REAL NOT NULL, spread REAL NOT NULL, repeats INTEGER NOT NULL, flops REAL NOT NULL, bytes REAL NOT NULL,
  error REAL, is_right INTEGER NOT NULL, UNIQUE (run, position));
CREATE TABLE trials (
  id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, position INTEGER NOT NULL,
  family TEXT NOT NULL, type TEXT NOT NULL, problem TEXT NOT NULL, variant TEXT NOT NULL, parameters TEXT NOT NULL,
  status TEXT NOT NULL, seconds REAL, message TEXT NOT NULL, elapsed REAL NOT NULL, UNIQUE (run, position));
CREATE TABLE winners (
  id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, position INTEGER NOT NULL,
  family TEXT NOT NULL, type TEXT NOT NULL, problem TEXT NOT NULL, variant TEXT NOT NULL, parameters TEXT NOT NULL,
  seconds REAL NOT NULL, default_seconds REAL, flops REAL NOT NULL, tuned_at TEXT NOT NULL, UNIQUE (run, position));
)",
                                        R"(
ALTER TABLE runs ADD label TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD device_index INTEGER;
ALTER TABLE runs ADD pci_address TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD uuid TEXT NOT NULL DEFAULT '';
ALTER TABLE measurements ADD message TEXT NOT NULL DEFAULT '';
ALTER TABLE winners ADD gain REAL;
ALTER TABLE winners ADD is_installed INTEGER NOT NULL DEFAULT 1;
UPDATE winners SET gain = max(1.0, default_seconds / seconds), is_installed = seconds < default_seconds
  WHERE default_seconds IS NOT NULL;
)"};
  return kSteps;
}

}  // namespace xs::apps
