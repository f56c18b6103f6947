#include "compat/blas/next_routine.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "runtime/format.hpp"
#include "runtime/log.hpp"

namespace xs::compat::blas {
namespace {

bool is_ours(void* address) {
  static const char marker = 0;
  Dl_info found{}, ours{};
  return ::dladdr(address, &found) != 0 && ::dladdr(&marker, &ours) != 0 && found.dli_fbase == ours.dli_fbase;
}

// The library stays open if it has the symbol.
void* symbol_in(const std::string& library, int mode, const char* name) {
  void* handle = ::dlopen(library.c_str(), RTLD_LAZY | mode);
  if (handle == nullptr) return nullptr;
  void* address = ::dlsym(handle, name);
  if (address != nullptr && !is_ours(address)) return address;
  ::dlclose(handle);
  return nullptr;
}

void* search(const char* name) {
  if (void* address = ::dlsym(RTLD_NEXT, name)) return address;
  // Python and other hosts of plug-ins load their BLAS privately, where RTLD_NEXT does not look.
  std::vector<std::string> loaded;
  ::dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* names) {
        static_cast<std::vector<std::string>*>(names)->emplace_back(object->dlpi_name);
        return 0;
      },
      &loaded);
  for (const std::string& library : loaded) {
    if (void* address = symbol_in(library, RTLD_NOLOAD, name)) return address;
  }
  return symbol_in("libblas.so.3", 0, name);
}

}  // namespace

void* NextRoutine::find() {
  void* address = address_.load(std::memory_order_acquire);
  if (address == nullptr) address_ = address = search(name_);
  return address;
}

void* NextRoutine::require() {
  if (void* address = find()) return address;
  report_error_once(
      formatted("a call of {} cannot run on the device, and there is no other BLAS to take it; link one", name_));
  std::abort();
}

}  // namespace xs::compat::blas
