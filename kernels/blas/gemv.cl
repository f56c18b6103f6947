// y = alpha A x + beta y. With k cut into slices, slice s writes to column s of y.
#define GEMV_ARGUMENTS                                                                                                 \
  MATRIX_ARGUMENT(const, a), MATRIX_ARGUMENT(const, x), MATRIX_ARGUMENT(, y), int m, int k, int slice_depth, int rows, \
      SCALAR_ARGUMENT(alpha), SCALAR_ARGUMENT(beta), int flags

#define STORE_RESULT(row, slice, sum)                           \
  AT(y, row, slice) = updated(SCALAR(alpha), sum, SCALAR(beta), \
                              is_zero(SCALAR(beta)) ? (element)(0) : AT(y, row, slice), flags, false)
