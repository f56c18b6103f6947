#include "results/recorder.hpp"

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>
#include <random>

#include "runtime/batch_job.hpp"
#include "runtime/settings.hpp"
#include "select/parameter_file.hpp"
#include "support/files.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

std::string unique_id() {
  std::random_device random;
  return formatted("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

// A file's name may hold any bytes, and one that is not UTF-8 would make a whole listing undecodable.
std::string as_utf8(const std::string& text) {
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace)).get<std::string>();
}

std::string own_command() {
  std::string command = read_file("/proc/self/cmdline").value_or("");
  std::replace(command.begin(), command.end(), '\0', ' ');
  return as_utf8(command.substr(0, command.find_last_not_of(' ') + 1));
}

// Runs are numbered by their start, so the numbers of ranks and array tasks are not settled until all have begun.
bool starts_among_others() { return (settings().rank && settings().rank->count != 1) || !batch_job().task.empty(); }

}  // namespace

std::filesystem::path store_path(const CommonOptions& options) {
  if (!options.database.empty()) return options.database;
  return settings().data_folder.empty() ? "" : settings().data_folder / "results.db";
}

Store open_store(const CommonOptions& options) {
  const std::filesystem::path path = store_path(options);
  if (path.empty()) return {"", Store::Access::read};
  return read_whole_store(path, !options.database.empty());
}

std::string timestamp() {
  const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
  const long milliseconds = std::chrono::duration_cast<std::chrono::milliseconds>(since_epoch).count();
  return utc_text(milliseconds / 1000, milliseconds % 1000);
}

Recorder::Recorder(const CommonOptions& options, const DeviceInfo& device, const std::string& job)
    : path_(store_path(options)), is_named_(!options.database.empty()) {
  if (options.no_record || path_.empty()) return;
  attempt([&] {
    store_.emplace(is_named_ ? path_for_task(path_) : path_for_job(path_));
    const std::string uid = unique_id();
    run_ = (*store_)->start_run({uid, tool_name(), libxstream_version(), own_command(), job, host_name(), device.name,
                                 device.platform, device.driver, timestamp(), options.label, identity_of(device)});
    Value number;
    if (!starts_among_others()) number = number_in_whole_store(path_, uid, run_);
    announce_run({{"number", "run", number}, {"label", options.label.empty() ? "" : "label", options.label}});
  });
}

void Recorder::attempt(const std::function<void()>& body) {
  try {
    body();
  } catch (const UsageError& error) {
    say(formatted("{}. Nothing more is recorded; use --db FILE or --no-record", error.what()));
    store_.reset();
    announce_run({});
    has_failed_ = true;
  }
}

void Recorder::add(const Measurement& measurement) {
  Measurement row = measurement;
  row.problem = as_utf8(row.problem);
  row.message = as_utf8(row.message);
  if (store_) attempt([&] { (*store_)->add(run_, row); });
}

void Recorder::add_trial(const TrialRow& trial) {
  if (store_) attempt([&] { (*store_)->add(run_, trial); });
}

void Recorder::add_winner(const WinnerRow& winner) {
  if (store_) attempt([&] { (*store_)->add(run_, winner); });
}

// A rate is stored as the work of one second.
void Recorder::add(const Limits& limits, ElementType type) {
  const std::string precision = is_double(type) ? "d" : "s";
  add({.routine = "limit", .type = "", .problem = "launch", .timing = {limits.launch_seconds}});
  add({.routine = "limit", .type = "", .problem = "copy", .timing = {1}, .bytes = limits.bytes_per_second});
  add({.routine = "limit", .type = precision, .problem = "peak", .timing = {1}, .flops = limits.flops_per_second});
}

Store Recorder::history() const {
  try {
    if (store_) return read_store_of_task(path_);
  } catch (const std::exception& error) {
    say(formatted("{}. No earlier run is resumed", error.what()));
  }
  return {"", Store::Access::read};
}

Exit Recorder::finish(Exit status) {
  if (store_) attempt([&] { (*store_)->finish_run(run_, timestamp()); });
  return status == Exit::done && has_failed_ && is_named_ ? Exit::bad_usage : status;
}

}  // namespace xs::apps
