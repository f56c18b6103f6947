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
