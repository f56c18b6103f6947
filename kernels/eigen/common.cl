// Matrices are column-major. The host defines GROUP, the size of every work-group that is not named otherwise.
#if REAL_BITS == 64
#define EPSILON DBL_EPSILON
#define SMALLEST DBL_MIN
#else
#define EPSILON FLT_EPSILON
#define SMALLEST FLT_MIN
#endif

#define KERNEL_OF(size) kernel __attribute__((reqd_work_group_size(size, 1, 1))) void
// A buffer and an offset, as xs::Array passes them.
#define ARRAY(type, name) global type *name, long name##_at

// get_global_id may wrap at 32 bits.
INLINE long flat_id(void) { return (long)get_group_id(0) * GROUP + (long)get_local_id(0); }

// The host defines TILE and TEAM, which is SIDE squared.
#define SIDE 16  // of the square of work-items on a tile
#define SPAN (TILE / SIDE)

#define ZERO ((element)(0))
INLINE element conjugate(element x) { return conjugated_if(true, x); }

#if PARTS == 1
INLINE element from_real(real x) { return x; }
INLINE real real_part(element x) { return x; }
INLINE real imaginary_part(element x) { return 0; }
INLINE element shifted(element x, int exponent) { return ldexp(x, exponent); }
#else
INLINE element from_real(real x) { return (element)(x, (real)0); }
INLINE real real_part(element x) { return x.x; }
INLINE real imaginary_part(element x) { return x.y; }
// Part by part, since Oclgrind gets ldexp of a vector and a scalar wrong.
INLINE element shifted(element x, int exponent) { return (element)(ldexp(x.x, exponent), ldexp(x.y, exponent)); }
#endif

INLINE real real_dot(element a, element b) { return real_part(times(conjugate(a), b)); }

// Infinite for a NaN too. No built-in functions: with them, PoCL cannot unroll a loop, and prints a warning.
INLINE real magnitude(real x) { return x >= 0 ? x : x < 0 ? -x : (real)INFINITY; }
INLINE real larger(real a, real b) { return a > b ? a : b; }
// The imaginary part of a Hermitian matrix's diagonal is ignored.
INLINE real larger_part(element x, bool is_diagonal) {
  return larger(magnitude(real_part(x)), is_diagonal ? 0 : magnitude(imaginary_part(x)));
}
