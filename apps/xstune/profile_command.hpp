// `xstune report` on usage profiles.
#pragma once

#include "cli/tool.hpp"

namespace xs::apps {

// Whether the arguments ask for that. A profile is then never mistaken for the page to write.
bool names_a_profile(int argc, char** argv);
Exit profile_command(int argc, char** argv);

}  // namespace xs::apps
