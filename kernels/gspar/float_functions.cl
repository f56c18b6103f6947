// CUDA's single-precision functions, which convert their arguments.
static inline float xs_ceilf(float x) { return ceil(x); }
static inline float xs_cosf(float x) { return cos(x); }
static inline float xs_expf(float x) { return exp(x); }
static inline float xs_fabsf(float x) { return fabs(x); }
static inline float xs_floorf(float x) { return floor(x); }
static inline float xs_logf(float x) { return log(x); }
static inline float xs_rsqrtf(float x) { return rsqrt(x); }
static inline float xs_sinf(float x) { return sin(x); }
static inline float xs_sqrtf(float x) { return sqrt(x); }
static inline float xs_tanf(float x) { return tan(x); }
static inline float xs_fmaxf(float x, float y) { return fmax(x, y); }
static inline float xs_fminf(float x, float y) { return fmin(x, y); }
static inline float xs_powf(float x, float y) { return pow(x, y); }
static inline float xs_fmaf(float x, float y, float z) { return fma(x, y, z); }
