#include <gtest/gtest.h>

#include <cstdlib>

#include "runtime/runtime.hpp"
#include "support/fake_family.hpp"
#include "support/process.hpp"
#include "tuning/protocol.hpp"

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "--fake-worker") {
    xs::apps::serve(xs::runtime().active_device(), xs::test::fake_family());
    return 0;
  }
  // Tests keep out of the user's own files.
  const std::filesystem::path home = xs::test::program_folder().parent_path() / "test-home";
  ::setenv("XDG_CACHE_HOME", (home / "cache").c_str(), xs::test::is_child() ? 0 : 1);
  ::setenv("XDG_DATA_HOME", (home / "data").c_str(), xs::test::is_child() ? 0 : 1);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
