#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace xs::apps {

// The child gets our descriptor `ours` under the number `its`.
struct Redirection {
  int its, ours;
};

enum class ProcessGroup { ours, own };

// Starts a program, which is looked for in PATH, and does not wait for it. Throws std::system_error.
pid_t spawn(std::vector<std::string> command, std::vector<std::string> environment,
            const std::vector<Redirection>& redirections, ProcessGroup group = ProcessGroup::ours);

}  // namespace xs::apps
