// Atomic addition of reals and elements: the device's own instruction where OpenCL C reaches it, else a
// compare-and-swap loop. The host defines NVIDIA_SM (90 for sm_90; 0 for other vendors).

#if NVIDIA_SM >= 60
// Predicated in PTX: a branch around each of many additions costs more to compile than to run.
INLINE void add_real_if(bool wanted, global real* target, real value) {
#if REAL_BITS == 64
  __asm__ volatile("{.reg .pred p; setp.ne.s32 p,%2,0; @p red.global.add.f64 [%0],%1;}" ::"l"(target), "d"(value),
                   "r"((int)wanted));
#else
  __asm__ volatile("{.reg .pred p; setp.ne.s32 p,%2,0; @p red.global.add.f32 [%0],%1;}" ::"l"(target), "f"(value),
                   "r"((int)wanted));
#endif
}

#elif defined(__gfx90a__) || defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || \
    defined(__gfx950__) || (REAL_BITS == 32 && (defined(__GFX11__) || defined(__GFX12__)))
INLINE void add_real_if(bool wanted, global real* target, real value) {
  if (wanted) PASTE(__builtin_amdgcn_global_atomic_fadd_f, REAL_BITS)(target, value);
}

// cl_ext_float_atomics. The compiler defines these macros from OpenCL C 2.0 on, for the types that the device can add.
#elif __OPENCL_C_VERSION__ >= 200 && defined(__opencl_c_atomic_scope_device) && \
    (REAL_BITS == 64 ? defined(__opencl_c_ext_fp64_global_atomic_add)           \
                     : defined(__opencl_c_ext_fp32_global_atomic_add))
#if REAL_BITS == 64
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif
INLINE void add_real_if(bool wanted, global real* target, real value) {
  volatile global PASTE(atomic_, REAL)* sum = (volatile global PASTE(atomic_, REAL)*)target;
  if (wanted) atomic_fetch_add_explicit(sum, value, memory_order_relaxed, memory_scope_device);
}

#else
#if REAL_BITS == 64
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define WORD ulong
#define COMPARE_AND_SWAP atom_cmpxchg
#else
#define WORD uint
#define COMPARE_AND_SWAP atomic_cmpxchg
#endif
INLINE void add_real_if(bool wanted, global real* target, real value) {
  if (!wanted) return;
  volatile global WORD* word = (volatile global WORD*)target;
  // The first swap guesses zero, since a plain read here would race with the others.
  WORD seen = 0, expected;
  do {
    expected = seen;
    seen = COMPARE_AND_SWAP(word, expected, PASTE(as_, WORD)(PASTE(as_, REAL)(expected) + value));
  } while (seen != expected);
}
#endif

INLINE void add_element_if(bool wanted, global element* target, element value) {
#if PARTS == 1
  add_real_if(wanted, target, value);
#else
  add_real_if(wanted, (global real*)target, value.x);
  add_real_if(wanted, (global real*)target + 1, value.y);
#endif
}
