#include <libxstream.hpp>
#include <libxstream_eigen.hpp>

static_assert(__cplusplus >= 202002L);
