#include <gpu_vendor_agnostic_layer.h>

int gpuMemcpyHostToDevice, gpuMemcpyDeviceToHost;

int main(void) {
  double values[] = {1, 2, 3, 4}, *matrix;
  set_gpu_parameters(&gpuMemcpyHostToDevice, &gpuMemcpyDeviceToHost);
  if (gpuMalloc((intptr_t*)&matrix, 2 * sizeof values) != 1) return 1;
  gpuMemcpy((intptr_t*)matrix, (intptr_t*)values, sizeof values, gpuMemcpyHostToDevice);
  gpublasDgemm(NULL, 'N', 'N', 2, 2, 2, 1, matrix, 2, matrix, 2, 0, matrix + 4, 2);
  gpuMemcpy((intptr_t*)values, (intptr_t*)(matrix + 4), sizeof values, gpuMemcpyDeviceToHost);
  return values[1] == 10 && values[2] == 15 && gpuFree((intptr_t*)matrix) == 1 ? 0 : 1;
}
