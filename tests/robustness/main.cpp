#include <gtest/gtest.h>

#include <cstdlib>

#include "support/process.hpp"

int main(int argc, char** argv) {
  xs::test::use_test_home();
  ::setenv("LIBXSTREAM_BLAS_MIN", "0", 1);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
