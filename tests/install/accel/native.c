/* A C99 client of the installed eigensolver. */
#include <libxstream_eigen.h>
#include <stdio.h>

int main(void) {
  double values[12] = {3.5, 0.5, 0, 0.5, 3.5, 0, 0, 0, 2};
  double* on_device = libxstream_memdev_allocate(sizeof values);
  if (on_device == NULL || libxstream_memcpy_h2d(values, on_device, sizeof values, NULL) != 0 ||
      libxstream_syevd(LIBXSTREAM_REAL8, 3, on_device, 3, on_device + 9, NULL) != 0 ||
      libxstream_memcpy_d2h(on_device, values, sizeof values, NULL) != 0) {
    fprintf(stderr, "%s\n", libxstream_last_error());
    return 1;
  }
  for (int i = 0; i < 3; ++i) {
    const double error = values[9 + i] - (2 + i);
    if (!(error * error < 1e-28)) return 1;
  }
  return 0;
}
