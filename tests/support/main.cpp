#include <gtest/gtest.h>

#include <cstdlib>

#include "support/process.hpp"

int main(int argc, char** argv) {
  // Tests keep out of the user's own files.
  const std::filesystem::path home = xs::test::program_folder().parent_path() / "test-home";
  ::setenv("XDG_CACHE_HOME", (home / "cache").c_str(), xs::test::is_child() ? 0 : 1);
  ::setenv("XDG_DATA_HOME", (home / "data").c_str(), xs::test::is_child() ? 0 : 1);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
