#include "cases/host_library.hpp"

#include <dlfcn.h>

#include <utility>

#include "support/format.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

// The caller clears the stack, so a routine may be given more arguments than it takes.
template <std::size_t... kIndices>
void call_with(void* routine, const std::vector<const void*>& arguments, std::index_sequence<kIndices...> /*all*/) {
  reinterpret_cast<void (*)(std::conditional_t<true, const void*, decltype(kIndices)>...)>(routine)(
      arguments[kIndices]...);
}

}  // namespace

HostLibrary::HostLibrary(const std::string& file) : handle_(::dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) refuse("{}. Name the library that your programs use with --library", ::dlerror());
  if (find(ElementType::real8, "gemm") == nullptr) refuse("{} is no BLAS: it has no dgemm", file);
}

void* HostLibrary::find(ElementType type, const std::string& routine) const {
  for (const char* prefix : {"", "scipy_"}) {
    for (const char* suffix : {"_", "_64_"}) {
      if (void* address = ::dlsym(handle_, formatted("{}{}{}{}", prefix, name_of(type), routine, suffix).c_str()))
        return address;
    }
  }
  return nullptr;
}

void HostLibrary::call(void* routine, std::vector<const void*> arguments, int letters) {
  constexpr std::size_t kMostArguments = 26;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the strings' lengths follow, by value
  arguments.insert(arguments.end(), static_cast<std::size_t>(letters), reinterpret_cast<const void*>(1));
  arguments.resize(kMostArguments);
  call_with(routine, arguments, std::make_index_sequence<kMostArguments>());
}

}  // namespace xs::apps
