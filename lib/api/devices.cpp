#include "api/status.hpp"
#include "runtime/runtime.hpp"

using xs::runtime;
using xs::api::guarded;
using xs::api::output;

int libxstream_init(void) {
  return guarded(__func__, [] { runtime().require_device(); });
}

int libxstream_finalize(void) {
  return guarded(__func__, [] { runtime().finalize(); });
}

int libxstream_get_ndevices(int* ndevices) {
  const int status = guarded(__func__, [&] {
    output(ndevices, "ndevices") = runtime().device_count();
    runtime().require_device();
  });
  return status == LIBXSTREAM_ERROR_NO_DEVICE ? LIBXSTREAM_SUCCESS : status;
}

int libxstream_get_device_name(int device_id, const char** name) {
  return guarded(__func__, [&] { output(name, "name") = runtime().info_of(device_id).name.c_str(); });
}

int libxstream_set_active_device(int device_id) {
  return guarded(__func__, [&] { runtime().set_active_device(device_id); });
}

int libxstream_set_thread_device(int device_id) {
  return guarded(__func__, [&] { runtime().set_thread_device(device_id); });
}

int libxstream_get_active_device(int* device_id) {
  return guarded(__func__, [&] { output(device_id, "device_id") = runtime().active_id(); });
}

int libxstream_device_synchronize(void) {
  return guarded(__func__, [] {
    if (xs::Device* device = runtime().find_open(runtime().active_index())) device->synchronize();
  });
}
