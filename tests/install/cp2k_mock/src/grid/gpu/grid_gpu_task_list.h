#include "../common/grid_library.h"

typedef void grid_gpu_task_list;

void grid_gpu_create_task_list(bool ortho, int ntasks, int nlevels, int natoms, int nkinds, int nblocks,
                               const int* block_offsets, const double* positions, const int* kinds,
                               const grid_basis_set** basis_sets, const int* level, const int* iatom, const int* jatom,
                               const int* iset, const int* jset, const int* ipgf, const int* jpgf,
                               const int* border_mask, const int* block, const double* radius, const double* rab,
                               const int* npts_global, const int* npts_local, const int* shift_local,
                               const int* border_width, const double* dh, const double* dh_inv,
                               grid_gpu_task_list** list_p);
void grid_gpu_free_task_list(grid_gpu_task_list* handle);
void grid_gpu_collocate_task_list(const grid_gpu_task_list* handle, enum grid_func func, int nlevels,
                                  const offload_buffer* pab, offload_buffer** grids);
void grid_gpu_integrate_task_list(const grid_gpu_task_list* handle, bool tau, int nlevels, const offload_buffer* pab,
                                  const offload_buffer** grids, offload_buffer* hab, double* forces, double* virial);
