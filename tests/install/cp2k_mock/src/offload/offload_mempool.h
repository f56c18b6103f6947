void offload_mempool_stats_print(int communicator, void (*print)(const char*, int, int), int unit);
