/* Names libxstream and the device in CP2K's output. cp2k.cmake compiles this into CP2K, and renames the original. */
#include <libxstream.h>
#include <stdio.h>
#include <string.h>

#include "offload/offload_mempool.h"

void offload_mempool_stats_print_original(int communicator, void (*print)(const char*, int, int), int unit);

void offload_mempool_stats_print(int communicator, void (*print)(const char*, int, int), int unit) {
  char line[100]; /* CP2K prints no more at once */
  const char* name = "no device";
  int device = 0;
  if (libxstream_get_active_device(&device) == LIBXSTREAM_SUCCESS) libxstream_get_device_name(device, &name);
  snprintf(line, sizeof line, "\n LIBXSTREAM| Version %.10s on %.60s\n", libxstream_version(), name);
  print(line, (int)strlen(line), unit);
  offload_mempool_stats_print_original(communicator, print, unit);
}
