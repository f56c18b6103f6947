// CUDA's atomicAdd: for each of its types, in global and local memory, and returning the old value.
#define XS_OVERLOAD static inline __attribute__((overloadable))

#define XS_ADD_BY(space, type, function) \
  XS_OVERLOAD type xs_atomic_add(volatile space type* target, type value) { return function(target, value); }

// The first swap guesses zero, since a plain read would race with the others.
#define XS_ADD_BY_SWAPPING(space, real, word, swap)                                                \
  XS_OVERLOAD real xs_atomic_add(volatile space real* target, real value) {                        \
    word seen = 0, expected;                                                                       \
    do {                                                                                           \
      expected = seen;                                                                             \
      seen = swap((volatile space word*)target, expected, as_##word(as_##real(expected) + value)); \
    } while (seen != expected);                                                                    \
    return as_##real(seen);                                                                        \
  }

XS_ADD_BY(global, int, atomic_add)
XS_ADD_BY(global, uint, atomic_add)
XS_ADD_BY(local, int, atomic_add)
XS_ADD_BY(local, uint, atomic_add)
XS_ADD_BY_SWAPPING(local, float, uint, atomic_cmpxchg)

#if XS_NVIDIA_SM >= 60
XS_OVERLOAD float xs_atomic_add(volatile global float* target, float value) {
  float old;
  __asm__ volatile("atom.global.add.f32 %0,[%1],%2;" : "=f"(old) : "l"(target), "f"(value) : "memory");
  return old;
}
XS_OVERLOAD double xs_atomic_add(volatile global double* target, double value) {
  double old;
  __asm__ volatile("atom.global.add.f64 %0,[%1],%2;" : "=d"(old) : "l"(target), "d"(value) : "memory");
  return old;
}
#else
XS_ADD_BY_SWAPPING(global, float, uint, atomic_cmpxchg)
#endif

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
XS_ADD_BY(global, long, atom_add)
XS_ADD_BY(global, ulong, atom_add)
XS_ADD_BY(local, long, atom_add)
XS_ADD_BY(local, ulong, atom_add)
#ifdef cl_khr_fp64
XS_ADD_BY_SWAPPING(local, double, ulong, atom_cmpxchg)
#if XS_NVIDIA_SM < 60
XS_ADD_BY_SWAPPING(global, double, ulong, atom_cmpxchg)
#endif
#endif
#endif
