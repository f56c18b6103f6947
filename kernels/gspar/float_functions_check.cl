// The results are in whole 64ths, so that they do not depend on a device's last bits.
kernel void check(global float* results, float x, float y) {
  const float values[] = {xs_ceilf(x),    xs_cosf(x),     xs_expf(x),    xs_fabsf(-x),    xs_floorf(x),
                          xs_logf(x),     xs_rsqrtf(x),   xs_sinf(x),    xs_sqrtf(x),     xs_tanf(x),
                          xs_fmaxf(x, y), xs_fminf(x, y), xs_powf(x, y), xs_fmaf(x, y, x)};
  for (int at = 0; at < sizeof values / sizeof values[0]; ++at) results[at] = rint(64 * values[at]);
}
