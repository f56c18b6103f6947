#include "xsinfo/command.hpp"

int main(int argc, char** argv) {
  return xs::apps::run_tool("xsinfo", [&] { return xs::apps::xsinfo_command(argc, argv); });
}
