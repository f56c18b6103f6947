#include <gtest/gtest.h>

#include "runtime/runtime.hpp"
#include "support/fake_family.hpp"
#include "support/process.hpp"
#include "tuning/protocol.hpp"

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "--fake-worker") {
    xs::apps::serve(xs::runtime().active_device(), xs::test::fake_family());
    return 0;
  }
  xs::test::use_test_home();
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
