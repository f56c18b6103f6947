/* This stands for CP2K's own OpenCL launcher, which must be left out: it would define the function twice. */
void dbm_multiply_gpu_launch_kernel(void) {}
