// For the peak rate of multiply-adds: CHAINS independent vectors of LANES reals, `steps` times.
#if LANES == 1
typedef real vector;
#else
typedef PASTE(REAL, LANES) vector;
#endif

kernel void peak(global real* result, long result_at, int steps) {
  const vector factor = (real)1 - (real)1e-6f * (1 + get_local_id(0)), addend = (real)1e-3f * steps;
  vector chains[CHAINS];
  UNROLLED for (int i = 0; i < CHAINS; ++i) chains[i] = i;
  UNROLLED_BY(4) for (int step = 0; step < steps; ++step) {
    UNROLLED for (int i = 0; i < CHAINS; ++i) chains[i] = chains[i] * factor + addend;
  }
  UNROLLED for (int i = 1; i < CHAINS; ++i) chains[0] += chains[i];
  *(global vector*)(result + result_at + LANES * get_global_id(0)) = chains[0];
}
