#if defined(__OFFLOAD_OPENCL) && defined(__LIBXSTREAM)
#include <libxstream/libxstream_cp2k.h>
#endif
