// One work-group adds 3 from each item to a zero of each type: in global memory, then in local memory. Adding nothing
// afterwards must return the total. `errors` gets the differences, which stay 0 for a type that the device lacks.
#define ADD(type, slot) \
  xs_atomic_add((global type*)(sums + slot), (type)3), xs_atomic_add((local type*)(local_sums + slot), (type)3);
#define COMPARE(type, slot)                                                              \
  errors[2 * slot] = (float)xs_atomic_add((global type*)(sums + slot), (type)0) - total; \
  errors[2 * slot + 1] = (float)xs_atomic_add((local type*)(local_sums + slot), (type)0) - total;

#define TYPES 6
#define NARROW_TYPES(F) F(int, 0) F(uint, 1) F(float, 2)
#if !defined(cl_khr_int64_base_atomics)
#define EACH_TYPE(F) NARROW_TYPES(F)
#elif !defined(cl_khr_fp64)
#define EACH_TYPE(F) NARROW_TYPES(F) F(long, 3) F(ulong, 4)
#else
#define EACH_TYPE(F) NARROW_TYPES(F) F(long, 3) F(ulong, 4) F(double, 5)
#endif

kernel void check(global ulong* sums, global float* errors) {
  local ulong local_sums[TYPES];
  for (int slot = get_local_id(0); slot < TYPES; slot += get_local_size(0)) local_sums[slot] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_TYPE(ADD)
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) != 0) return;
  const float total = 3 * get_local_size(0);
  for (int at = 0; at < 2 * TYPES; ++at) errors[at] = 0;
  EACH_TYPE(COMPARE)
}
