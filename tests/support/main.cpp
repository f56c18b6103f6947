#include <gtest/gtest.h>

#include "support/process.hpp"
#include "xsinfo/command.hpp"
#include "xstune/commands.hpp"

int main(int argc, char** argv) {
  using namespace xs::apps;
  // The tools with the toy family in their registry. xstune starts its own program again for each worker.
  const std::string_view first = argc > 1 ? argv[1] : "";
  if (first == "xsinfo") return run_tool("xsinfo", [&] { return xsinfo_command(argc - 1, argv + 1); });
  if (first == "xstune") return run_tool("xstune", [&] { return xstune_command(argc - 1, argv + 1); });
  if (first == "--worker") return run_tool("xstune", [&] { return xstune_command(argc, argv); });
  xs::test::use_test_home();
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
