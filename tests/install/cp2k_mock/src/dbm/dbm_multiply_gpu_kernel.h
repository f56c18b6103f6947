#include "../offload/offload_runtime.h"

typedef struct {
  int m, n, k, offset_a, offset_b, offset_c;
} dbm_task_t;

void dbm_multiply_gpu_launch_kernel(offloadStream_t stream, double alpha, int ntasks, const dbm_task_t* tasks_host,
                                    const dbm_task_t* tasks, const double* pack_a_data, const double* pack_b_data,
                                    double* shard_c_data);
