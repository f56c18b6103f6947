// The element type of a kernel family. The host defines REAL_BITS (32 or 64) and PARTS (1 real, 2 complex).
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define PASTE_TOKENS(a, b) a##b
#define PASTE(a, b) PASTE_TOKENS(a, b)
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define PRAGMA(text) _Pragma(#text)
#define UNROLLED_BY(count) PRAGMA(unroll count)

#if REAL_BITS == 64
#define REAL double
#else
#define REAL float
#endif
typedef REAL real;

#if PARTS == 1
typedef real element;
INLINE element multiply_add(element a, element b, element sum) { return a * b + sum; }
#else
typedef PASTE(REAL, 2) element;
INLINE element multiply_add(element a, element b, element sum) {
  return (element)(a.x * b.x + (sum.x - a.y * b.y), a.x * b.y + (sum.y + a.y * b.x));
}
#endif
