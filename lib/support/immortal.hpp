#pragma once

namespace xs {

// The process's one T, never destroyed: callers' own destructors and exit handlers may still use the library,
// and OpenCL drivers may already be gone when ours would run.
template <class T>
T& immortal() {
  static T* const instance = new T();
  return *instance;
}

}  // namespace xs
