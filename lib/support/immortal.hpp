#pragma once

namespace xs {

// The process's one T. It is never destroyed, because the caller's destructors and exit handlers may still use the
// library, and the OpenCL driver may be gone by then.
template <class T>
T& immortal() {
  static T* const instance = new T();
  return *instance;
}

}  // namespace xs
