/* Runs the batches of CP2K's tensor library, DBM, as mixed stacks. cp2k.cmake compiles this into CP2K. */
#include <libxstream_smm.h>
#include <stddef.h>

#include "dbm/dbm_multiply_gpu_kernel.h"

#if !defined(__NO_OFFLOAD_DBM)
#define SAME_PLACE(theirs, ours) (offsetof(dbm_task_t, theirs) == offsetof(libxstream_smm_product_t, ours))
_Static_assert(sizeof(dbm_task_t) == sizeof(libxstream_smm_product_t) && SAME_PLACE(m, m) && SAME_PLACE(n, n) &&
                   SAME_PLACE(k, k) && SAME_PLACE(offset_a, a) && SAME_PLACE(offset_b, b) && SAME_PLACE(offset_c, c),
               "this CP2K's DBM tasks are not laid out as libxstream's products");

void dbm_multiply_gpu_launch_kernel(offloadStream_t stream, double alpha, int ntasks, const dbm_task_t* tasks_host,
                                    const dbm_task_t* tasks, const double* pack_a_data, const double* pack_b_data,
                                    double* shard_c_data) {
  OFFLOAD_CHECK(libxstream_smm_multiply_products(
      LIBXSTREAM_REAL8, LIBXSTREAM_B_TRANSPOSED, &alpha, (const libxstream_smm_product_t*)tasks_host,
      (const libxstream_smm_product_t*)tasks, ntasks, pack_a_data, pack_b_data, shard_c_data, stream));
}
#endif
