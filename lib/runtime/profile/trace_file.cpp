#include "runtime/profile/trace_file.hpp"

#include <fcntl.h>
#include <sys/resource.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "support/format.hpp"
#include "support/text.hpp"

namespace xs {
namespace {

constexpr std::string_view kClosing = "\n]\n";

// Writing past it would end the job with a signal.
std::size_t file_size_limit() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  ::getrlimit(RLIMIT_FSIZE, &limit);
  return limit.rlim_cur;
}

[[noreturn]] void fail_to_write(const std::filesystem::path& path, int error) {
  throw std::system_error(error, std::generic_category(), "cannot write " + path.string());
}

}  // namespace

// O_NONBLOCK, since a pipe without a reader would hold up the job.
TraceFile::TraceFile(std::filesystem::path path, const std::string& first_element, std::size_t most_bytes)
    : path_(std::move(path)),
      file_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NONBLOCK, 0644)),
      most_bytes_(std::min(most_bytes, file_size_limit())) {
  if (!file_.is_open()) fail_to_write(path_, errno);
  append("[\n" + first_element);
}

void TraceFile::append(std::string elements) {
  elements += kClosing;
  if (end_ + elements.size() > most_bytes_)
    throw std::length_error(formatted("{} would exceed {}", path_.string(), describe_bytes(most_bytes_)));
  try {
    write_at_end(elements);
  } catch (const std::system_error&) {
    // A part may have been written. What there was before still fits.
    if (end_ > 0 && ::ftruncate(file_.get(), static_cast<off_t>(end_)) == 0) write_at_end(std::string(kClosing));
    throw;
  }
  end_ += elements.size() - kClosing.size();
}

void TraceFile::write_at_end(const std::string& text) const {
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t count = ::pwrite(file_.get(), &text[done], text.size() - done, static_cast<off_t>(end_ + done));
    if (count < 0 && errno != EINTR) fail_to_write(path_, errno);
    done += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
  }
}

}  // namespace xs
