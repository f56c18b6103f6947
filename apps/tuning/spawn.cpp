#include "tuning/spawn.hpp"

#include <spawn.h>

#include <system_error>

#include "cli/environment.hpp"

namespace xs::apps {

pid_t spawn(std::vector<std::string> command, std::vector<std::string> environment,
            const std::vector<Redirection>& redirections, ProcessGroup group) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto [its, ours] : redirections) posix_spawn_file_actions_adddup2(&actions, ours, its);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (group == ProcessGroup::own) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command.front().c_str(), &actions, &attributes, pointers_to(command).data(),
                                 pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + command.front());
  return child;
}

}  // namespace xs::apps
