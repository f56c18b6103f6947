/* Stacks of small matrix products, C += A * B. Blocks are dense and column-major; offsets count elements
 * from zero. The calls are asynchronous on their stream.
 *
 * A C-block may appear anywhere in a stack, any number of times. Different C-blocks must not overlap each
 * other or an operand, and two streams must not update the same C-block at once. */
#ifndef LIBXSTREAM_SMM_H
#define LIBXSTREAM_SMM_H

#include "libxstream.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum libxstream_type_t {
  LIBXSTREAM_REAL4 = 1,
  LIBXSTREAM_REAL8 = 3,
  LIBXSTREAM_COMPLEX4 = 5,
  LIBXSTREAM_COMPLEX8 = 7
} libxstream_type_t;

typedef enum libxstream_smm_layout_t {
  LIBXSTREAM_B_PLAIN = 0,     /* B(p, j) is b[p + j * k] */
  LIBXSTREAM_B_TRANSPOSED = 1 /* B(p, j) is b[j + p * n], as libxstream_smm_transpose leaves it */
} libxstream_smm_layout_t;

typedef struct libxstream_smm_product_t {
  int m, n, k; /* C is m x n, A is m x k; a product with a zero extent is skipped */
  int a, b, c;
} libxstream_smm_product_t;

/* Products of one shape. Until the shape's own kernel has been compiled in the background, they run on a general one.
 * `dev_stack` is device memory with three offsets per product: A, B, C.
 * The host cannot see those offsets, so the caller must keep them inside the arrays. */
int libxstream_smm_multiply(libxstream_type_t type, int m, int n, int k, libxstream_smm_layout_t layout,
                            const int* dev_stack, int stack_size, const void* dev_a, const void* dev_b, void* dev_c,
                            libxstream_stream_t* stream);

/* Products of any shapes. `products` is host memory, is checked against the arrays, and is free on return. */
int libxstream_smm_multiply_mixed(libxstream_type_t type, libxstream_smm_layout_t layout,
                                  const libxstream_smm_product_t* products, int stack_size, const void* dev_a,
                                  const void* dev_b, void* dev_c, libxstream_stream_t* stream);

/* C += alpha A B for products of any shapes. `alpha` points to a host value of `type`; with 0, A and B are not read.
 * If `dev_products` is null, `products` is checked and copied as above. Otherwise it is the stack in device memory,
 * which the caller must keep inside the arrays. `products` may then be null, and is read only for the profile. */
int libxstream_smm_multiply_products(libxstream_type_t type, libxstream_smm_layout_t layout, const void* alpha,
                                     const libxstream_smm_product_t* products,
                                     const libxstream_smm_product_t* dev_products, int stack_size, const void* dev_a,
                                     const void* dev_b, void* dev_c, libxstream_stream_t* stream);

/* Transposes distinct m x n blocks of up to 6400 elements into n x m blocks, in place and without conjugation.
 * `dev_offsets` is device memory. */
int libxstream_smm_transpose(libxstream_type_t type, int m, int n, const int* dev_offsets, int count, void* dev_data,
                             libxstream_stream_t* stream);

#ifdef __cplusplus
}
#endif

#endif
