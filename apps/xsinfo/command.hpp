#pragma once

#include "cli/tool.hpp"

namespace xs::apps {

// All of xsinfo, for its main() and for the tests, whose registry has one more family.
Exit xsinfo_command(int argc, char** argv);

}  // namespace xs::apps
