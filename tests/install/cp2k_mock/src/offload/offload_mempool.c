#include "offload_mempool.h"

void offload_mempool_stats_print(int communicator, void (*print)(const char*, int, int), int unit) {
  if (communicator == 5) print("pools\n", 6, unit);
}
