/* A C99 client of the installed library. */
#include <libxstream_dbcsr.h>
#include <libxstream_kernel.h>
#include <libxstream_smm.h>
#include <stdio.h>

int main(void) {
  const double factors[] = {6, 7, 0.5};
  const libxstream_smm_product_t product = {1, 1, 1, 0, 1, 2};
  double result = 0;
  double* on_device = libxstream_memdev_allocate(sizeof factors);
  if (on_device == NULL || libxstream_memcpy_h2d(factors, on_device, sizeof factors, NULL) != 0 ||
      libxstream_smm_multiply_mixed(LIBXSTREAM_REAL8, LIBXSTREAM_B_PLAIN, &product, 1, on_device, on_device, on_device,
                                    NULL) != 0 ||
      c_dbcsr_acc_memcpy_d2h(on_device + 2, &result, sizeof result, NULL) != 0) {
    fprintf(stderr, "%s\n", libxstream_last_error());
    return 1;
  }
  return result == 42.5 ? 0 : 1;
}
