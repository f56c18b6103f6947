#include "support/cores.hpp"

#include <dlfcn.h>
#include <sched.h>

#include <algorithm>
#include <filesystem>

#include "support/loaded_libraries.hpp"
#include "support/text.hpp"

namespace xs {

CoreSet CoreSet::of_thread(pid_t thread) {
  CoreSet set;
  ::sched_getaffinity(thread, sizeof set.cores_, reinterpret_cast<cpu_set_t*>(&set.cores_));
  return set;
}

void CoreSet::bind_this_thread() const {
  ::sched_setaffinity(0, sizeof cores_, reinterpret_cast<const cpu_set_t*>(&cores_));
}

// GCC's OpenMP binds the main thread before main(), so only its list of places still has the launcher's cores. LLVM's
// and Intel's are not asked: they bind at the first parallel region, and a query would make them bind now.
void CoreSet::add_openmp_places() {
  for (const std::string& path : loaded_libraries()) {
    void* library =
        path.find("libgomp") != std::string::npos ? ::dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    if (library == nullptr) continue;
    const auto places = reinterpret_cast<int (*)()>(::dlsym(library, "omp_get_num_places"));
    const auto size_of = reinterpret_cast<int (*)(int)>(::dlsym(library, "omp_get_place_num_procs"));
    const auto cores_of = reinterpret_cast<void (*)(int, int*)>(::dlsym(library, "omp_get_place_proc_ids"));
    const bool is_gccs = cores_of != nullptr && ::dlsym(library, "__kmpc_fork_call") == nullptr;
    for (int place = 0; is_gccs && place < places(); ++place) {
      std::vector<int> cores(static_cast<std::size_t>(size_of(place)));
      cores_of(place, cores.data());
      for (const int core : cores) cores_.set(static_cast<std::size_t>(core));
    }
    ::dlclose(library);
  }
}

const CoreSet& CoreSet::of_process() {
  static const CoreSet all = [] {
    CoreSet set = of_thread();
    std::error_code no_proc;
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", no_proc))
      set.cores_ |= of_thread(parse_int(thread.path().filename().native()).value_or(0)).cores_;
    set.add_openmp_places();
    return set;
  }();
  return all;
}

int usable_cores() { return std::max(1, CoreSet::of_process().count()); }

}  // namespace xs
