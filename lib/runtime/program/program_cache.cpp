#include "runtime/program/program_cache.hpp"

#include <algorithm>
#include <chrono>

#include "runtime/error.hpp"
#include "runtime/profile/span.hpp"
#include "runtime/program/embedded_files.hpp"
#include "runtime/quirks/driver_calls.hpp"
#include "runtime/settings.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace xs {
namespace {

constexpr const char* kPassed = "passed";

// A program is built for one device. Drivers list an empty binary for each other one in its context, or none.
std::string binary_of(const cl::Program& program) {
  try {
    for (const auto& binary : program.getInfo<CL_PROGRAM_BINARIES>()) {
      if (!binary.empty()) return {binary.begin(), binary.end()};
    }
    return "";
  } catch (const cl::Error&) {
    return "";
  }
}

std::string log_of(const cl::Program& program, const cl::Device& device) {
  try {
    return program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device);
  } catch (const cl::Error&) {
    return "the driver gives no log";
  }
}

}  // namespace

ProgramSource& ProgramSource::add(std::initializer_list<std::string_view> files) {
  for (const std::string_view file : files)
    text += formatted("#line 1 \"{}\"\n{}", file, embedded_files().at(formatted("kernels/{}", file)));
  return *this;
}

ProgramSource& ProgramSource::define(std::string_view name, long value) {
  options += formatted("{}-D{}={}", options.empty() ? "" : " ", name, value);
  return *this;
}

ProgramSource& ProgramSource::add_atomics(const DeviceInfo& device) {
  define("NVIDIA_SM", device.nvidia_sm);
  if (device.has_float_atomics && device.nvidia_sm == 0)
    options += formatted(" -cl-std={}", float_atomics_standard(device));
  return add({"common/atomics.cl"});
}

ProgramCache::ProgramCache(const DeviceInfo& device, const cl::Context& context, const std::filesystem::path& folder)
    : device_(device), context_(context), disk_(folder, settings().cache_size) {}

cl::Program ProgramCache::get(const ProgramSource& source, const FirstUseCheck& check) {
  const std::string identity =
      formatted("{}\n{}\n{}\n{}\n{}", device_.platform, device_.name, device_.driver, source.options, source.text);
  std::unique_lock table_lock(mutex_);
  const auto place = entries_.try_emplace(identity).first;
  ++place->second.visitors;
  place->second.last_use = ++clock_;
  table_lock.unlock();
  try {
    cl::Program program;
    call_compiler([&] { program = provide(identity, source, check, place->second); });
    leave(place);
    return program;
  } catch (...) {
    leave(place);
    throw;
  }
}

void ProgramCache::leave(Entries::iterator place) {
  const std::lock_guard lock(mutex_);
  if (--place->second.visitors == 0 && place->second.program() == nullptr) entries_.erase(place);
  if (entries_.size() <= device_.max_programs) return;
  const auto oldest = std::ranges::min_element(
      entries_, {}, [](const auto& entry) { return std::pair(entry.second.visitors, entry.second.last_use); });
  if (oldest->second.visitors == 0) entries_.erase(oldest);
}

cl::Program ProgramCache::provide(const std::string& identity, const ProgramSource& source, const FirstUseCheck& check,
                                  Entry& entry) {
  const auto lock = lock_as_wait(entry.mutex, "compiler");
  const auto start = std::chrono::steady_clock::now();
  const bool is_new = entry.program() == nullptr;
  const bool is_compiled = is_new && !load(identity, source, entry);
  if (is_compiled) entry.program = compile(source);
  std::string& verdict = entry.cached.verdict;
  const bool is_checked = check && verdict.empty();
  if (is_checked) {
    const Span span(Activity::check, source.label);
    const std::string fault = check(entry.program);
    verdict = fault.empty() ? kPassed : fault;
  }
  if ((is_compiled || is_checked) && disk_.is_enabled()) {
    const Span span(Activity::store, source.label);
    if (entry.cached.binary.empty()) entry.cached.binary = binary_of(entry.program);
    // A check may fail for a reason outside this program, which a later process or release no longer has.
    disk_.store(identity, {entry.cached.binary, verdict == kPassed ? verdict : ""});
  }
  if (!verdict.empty()) entry.cached.binary = std::string();
  if (is_new && is_verbose(Verbosity::builds)) {
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    log_line(formatted("{} {} in {:.1f} ms", is_compiled ? "compiled" : "loaded", source.label, time.count()));
  }
  if (check && verdict != kPassed) fail(Status::build, "{} failed its first-use check: {}", source.label, verdict);
  return entry.program;
}

void ProgramCache::forget() {
  const std::lock_guard lock(mutex_);
  entries_.clear();
}

std::size_t ProgramCache::size() const {
  const std::lock_guard lock(mutex_);
  return entries_.size();
}

bool ProgramCache::load(const std::string& identity, const ProgramSource& source, Entry& entry) {
  const std::optional<CachedProgram> cached = disk_.load(identity);
  if (!cached || cached->binary.empty()) return false;
  try {
    const Span span(Activity::load, source.label);
    const cl::Program program(context_, {device_.handle}, {{cached->binary.begin(), cached->binary.end()}});
    check_cl(clBuildProgram(program(), 1, &device_.handle(), source.options.c_str(), nullptr, nullptr),
             "clBuildProgram");
    entry.cached = *cached;
    entry.program = program;
    return true;
  } catch (const cl::Error&) {
    return false;
  }
}

cl::Program ProgramCache::compile(const ProgramSource& source) const {
  const Span span(Activity::compile, source.label);
  cl::Program program(context_, source.text);
  build(program, source);
  if (source.rewrite_binary == nullptr) return program;
  const std::string binary = source.rewrite_binary(binary_of(program));
  try {
    program = cl::Program(context_, {device_.handle}, {{binary.begin(), binary.end()}});
  } catch (const cl::Error& error) {
    if (error.err() != CL_INVALID_BINARY) throw;
    fail(Status::build, "{} does not load on {}: {}", source.label, device_.name, current_error().what());
  }
  build(program, source);
  return program;
}

void ProgramCache::build(const cl::Program& program, const ProgramSource& source) const {
  constexpr std::size_t kLongestLog = 2000;  // so that the message fits libxstream_last_error()
  const cl_int code = clBuildProgram(program(), 1, &device_.handle(), source.options.c_str(), nullptr, nullptr);
  if (code != CL_SUCCESS) {
    const std::string log = log_of(program, device_.handle);
    // A lack of resources may pass, and says nothing about the program.
    const bool may_pass = code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES;
    fail(may_pass ? Status::driver : Status::build, "{} does not compile on {} ({}): {}", source.label, device_.name,
         describe_cl_code(code), trimmed(log).substr(0, kLongestLog));
  }
}

}  // namespace xs
