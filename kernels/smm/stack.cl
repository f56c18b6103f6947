// What every stack kernel is given. An array arrives as a buffer and an offset in elements.
#define STACK_ARGUMENTS                                                                         \
  global const int *restrict stack, long stack_at, global const element *restrict a, long a_at, \
      global const element *restrict b, long b_at, global element *restrict c, long c_at, int size
#define OPEN_ARRAYS() stack += stack_at, a += a_at, b += b_at, c += c_at

// A stack of one shape (M, N, K) has three offsets per entry. B(p, j) is b[p * B_STRIDE_K + j * B_STRIDE_N].
// The extents are macros, except for large blocks, where they are the last arguments of each function that needs them.
#ifdef M
#define AND_EXTENTS
#define AND_PASS_EXTENTS
#else
#define AND_EXTENTS , int M, int N, int K
#define AND_PASS_EXTENTS , M, N, K
#endif
#define B_STRIDE_K (B_TRANSPOSED ? N : 1)
#define B_STRIDE_N (B_TRANSPOSED ? 1 : K)

// Where a team's share of such a stack begins. `share` is in 65536ths of an entry: were it rounded up to whole
// entries, the last compute units would stand idle.
INLINE uint first_entry(uint team, long share, int size) { return LESSER(team * share >> 16, size); }
