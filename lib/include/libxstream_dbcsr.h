/* The accelerator interface that DBCSR calls. Handles and pointers are those of libxstream.h.
 * Failures are negative, and their cause is printed once to stderr. */
#ifndef LIBXSTREAM_DBCSR_H
#define LIBXSTREAM_DBCSR_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int c_dbcsr_acc_bool_t;

typedef enum libsmm_acc_data_t {
  dbcsr_type_real_4 = 1,
  dbcsr_type_real_8 = 3,
  dbcsr_type_complex_4 = 5,
  dbcsr_type_complex_8 = 7
} libsmm_acc_data_t;

int c_dbcsr_acc_init(void);
int c_dbcsr_acc_finalize(void);
void c_dbcsr_acc_clear_errors(void);

int c_dbcsr_acc_get_ndevices(int* ndevices);
int c_dbcsr_acc_set_active_device(int device_id);
int c_dbcsr_acc_device_synchronize(void);

int c_dbcsr_acc_stream_priority_range(int* least, int* greatest);
int c_dbcsr_acc_stream_create(void** stream_p, const char* name, int priority);
int c_dbcsr_acc_stream_destroy(void* stream);
int c_dbcsr_acc_stream_sync(void* stream);
int c_dbcsr_acc_stream_wait_event(void* stream, void* event);

int c_dbcsr_acc_event_create(void** event_p);
int c_dbcsr_acc_event_destroy(void* event);
int c_dbcsr_acc_event_record(void* event, void* stream);
int c_dbcsr_acc_event_query(void* event, c_dbcsr_acc_bool_t* has_occurred);
int c_dbcsr_acc_event_synchronize(void* event);

int c_dbcsr_acc_dev_mem_allocate(void** dev_mem, size_t nbytes);
int c_dbcsr_acc_dev_mem_deallocate(void* dev_mem);
int c_dbcsr_acc_dev_mem_set_ptr(void** dev_mem, void* other, size_t lb);
int c_dbcsr_acc_dev_mem_info(size_t* mem_free, size_t* mem_total);
int c_dbcsr_acc_host_mem_allocate(void** host_mem, size_t nbytes, void* stream);
int c_dbcsr_acc_host_mem_deallocate(void* host_mem, void* stream);
int c_dbcsr_acc_memcpy_h2d(const void* host_mem, void* dev_mem, size_t nbytes, void* stream);
int c_dbcsr_acc_memcpy_d2h(const void* dev_mem, void* host_mem, size_t nbytes, void* stream);
int c_dbcsr_acc_memcpy_d2d(const void* devmem_src, void* devmem_dst, size_t nbytes, void* stream);
int c_dbcsr_acc_memset_zero(void* dev_mem, size_t offset, size_t nbytes, void* stream);

int libsmm_acc_init(void);
int libsmm_acc_finalize(void);
/* 1, or 0 with LIBXSTREAM_DBCSR_OPENMP=0: DBCSR insists on the value that matches its own build. */
c_dbcsr_acc_bool_t libsmm_acc_is_thread_safe(void);

int libsmm_acc_transpose(const int* dev_trs_stack, int offset, int stack_size, void* dev_data,
                         libsmm_acc_data_t datatype, int m, int n, int max_kernel_dim, void* stream);

/* A negative result means that C is untouched and that the caller must compute the stack. */
int libsmm_acc_process(const int* host_param_stack, const int* dev_param_stack, int stack_size,
                       libsmm_acc_data_t datatype, const void* dev_a_data, const void* dev_b_data, void* dev_c_data,
                       int m_max, int n_max, int k_max, int max_kernel_dim, c_dbcsr_acc_bool_t def_mnk,
                       void* stack_stream, void* c_stream);

/* norms[i] is the sum of the squares of the nelems[i] values from mat[offsets[i]] on. All are device memory. */
int c_calculate_norms(const double* mat, int nblks, const int* offsets, const int* nelems, float* norms,
                      void* stream_ptr);

#ifdef __cplusplus
}
#endif

#endif
