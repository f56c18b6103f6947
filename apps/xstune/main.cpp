#include "xstune/commands.hpp"

int main(int argc, char** argv) {
  return xs::apps::run_tool("xstune", [&] { return xs::apps::xstune_command(argc, argv); });
}
