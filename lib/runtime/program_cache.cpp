#include "runtime/program_cache.hpp"

#include <chrono>

#include "runtime/error.hpp"
#include "runtime/kernel_files.hpp"
#include "runtime/log.hpp"
#include "runtime/text.hpp"

namespace xs {
namespace {

std::string binary_of(const cl::Program& program) {
  try {
    const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>();
    return binaries.empty() ? "" : std::string(binaries.front().begin(), binaries.front().end());
  } catch (const cl::Error&) {
    return "";
  }
}

}  // namespace

ProgramSource& ProgramSource::add(std::initializer_list<std::string_view> files) {
  for (const std::string_view file : files) text += formatted("#line 1 \"{}\"\n{}", file, kernel_file(file));
  return *this;
}

ProgramSource& ProgramSource::define(std::string_view name, long value) {
  options += formatted("{}-D{}={}", options.empty() ? "" : " ", name, value);
  return *this;
}

ProgramCache::ProgramCache(const DeviceInfo& device, const cl::Context& context, const std::filesystem::path& folder)
    : device_(device), context_(context), disk_(folder) {}

cl::Program ProgramCache::get(const ProgramSource& source, const FirstUseCheck& check) {
  const std::string identity = formatted("{}\n{}\n{}\n{}\n{}\n{}", device_.platform, device_.name, device_.driver,
                                         check ? "checked" : "unchecked", source.options, source.text);
  std::unique_lock table_lock(mutex_);
  Entry& entry = entries_[identity];
  table_lock.unlock();

  const std::lock_guard lock(entry.mutex);
  if (entry.program() == nullptr) {
    const auto start = std::chrono::steady_clock::now();
    const bool loaded = load(identity, source, entry);
    if (!loaded) {
      const cl::Program program = compile(source);
      entry.fault = check ? check(program) : "";
      entry.program = program;
      if (disk_.is_enabled()) disk_.store(identity, {binary_of(program), entry.fault});
    }
    if (is_verbose(Verbosity::builds)) {
      const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
      log_line(formatted("{} {} in {:.1f} ms", loaded ? "loaded" : "compiled", source.label, time.count()));
    }
  }
  if (!entry.fault.empty()) fail(Status::build, "{} failed its first-use check: {}", source.label, entry.fault);
  return entry.program;
}

bool ProgramCache::load(const std::string& identity, const ProgramSource& source, Entry& entry) {
  const std::optional<CachedProgram> cached = disk_.load(identity);
  if (!cached || cached->binary.empty()) return false;
  try {
    const cl::Program program(context_, {device_.handle}, {{cached->binary.begin(), cached->binary.end()}});
    check_cl(clBuildProgram(program(), 1, &device_.handle(), source.options.c_str(), nullptr, nullptr),
             "clBuildProgram");
    entry.fault = cached->fault;
    entry.program = program;
    return true;
  } catch (const cl::Error&) {
    return false;
  }
}

cl::Program ProgramCache::compile(const ProgramSource& source) const {
  constexpr std::size_t kLongestLog = 2000;
  cl::Program program(context_, source.text);
  const cl_int code = clBuildProgram(program(), 1, &device_.handle(), source.options.c_str(), nullptr, nullptr);
  if (code != CL_SUCCESS) {
    const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_.handle);
    fail(Status::build, "{} does not compile on {} ({}): {}", source.label, device_.name, describe_cl_code(code),
         trimmed(log).substr(0, kLongestLog));
  }
  return program;
}

}  // namespace xs
