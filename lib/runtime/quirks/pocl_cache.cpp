#include "runtime/quirks/pocl_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cstdlib>
#include <list>
#include <system_error>
#include <vector>

#include "runtime/batch_job.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "support/immortal.hpp"

namespace xs {
namespace {

constexpr const char* kVariable = "POCL_CACHE_DIR";

std::filesystem::path path_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

std::filesystem::path usual_folder() {
  if (std::getenv(kVariable) != nullptr) return path_in(kVariable);
  if (!path_in("XDG_CACHE_HOME").empty()) return path_in("XDG_CACHE_HOME") / "pocl/kcache";
  if (std::getenv("HOME") != nullptr) return path_in("HOME").string() + "/.cache/pocl/kcache";
  return "/tmp/pocl/kcache";
}

// Judged by the nearest folder that exists, so that nothing is made on a machine without PoCL.
std::string validate(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::filesystem::path nearest = std::filesystem::absolute(folder, ignored);
  struct stat status {};
  while (::stat(nearest.c_str(), &status) != 0 && nearest.has_relative_path()) nearest = nearest.parent_path();
  if (!S_ISDIR(status.st_mode)) return formatted("'{}' is no folder", nearest.string());
  if (::faccessat(AT_FDCWD, nearest.c_str(), W_OK | X_OK, AT_EACCESS) != 0)
    return formatted("{}: {}", nearest.string(), std::generic_category().message(errno));
  // Root passes the test above even in /proc.
  if ((status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0) return formatted("{} is read-only", nearest.string());
  struct statvfs mount {};
  if (::statvfs(nearest.c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) != 0)
    return formatted("{} is mounted noexec", nearest.string());
  return "";
}

// setenv may free the array that another thread is reading. This points `environ` to a longer copy, and frees nothing.
void add_to_environment(std::string entry) {
  struct Copy {
    std::string added;
    std::vector<char*> entries;
  };
  Copy& copy = immortal<std::list<Copy>>().emplace_back(Copy{std::move(entry), {}});
  for (char** old = environ; old != nullptr && *old != nullptr; ++old) copy.entries.push_back(*old);
  copy.entries.insert(copy.entries.end(), {copy.added.data(), nullptr});
  environ = copy.entries.data();
}

}  // namespace

std::string pocl_cache_error() {
  const std::string fault = validate(usual_folder());
  return fault.empty() ? "" : formatted("it cannot use its cache folder {} ({})", usual_folder().string(), fault);
}

SparePoclCache::SparePoclCache() {
  if (std::getenv(kVariable) != nullptr || pocl_cache_error().empty()) return;
  const std::filesystem::path parent = validate(temporary_folder()).empty() ? temporary_folder() : "/tmp";
  std::string folder = parent / formatted("libxstream-{}", ::geteuid());
  // Another user may have taken the name.
  if (!make_private_folder(folder) && ::mkdtemp(folder.append("-XXXXXX").data()) == nullptr) return;
  folder_ = folder;
  add_to_environment(formatted("{}={}/pocl", kVariable, folder));
}

SparePoclCache::~SparePoclCache() {
  if (folder_.empty()) return;
  ::unsetenv(kVariable);
  ::rmdir(folder_.c_str());  // it is empty where there is no PoCL
}

}  // namespace xs
