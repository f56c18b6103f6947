#pragma once

#include <filesystem>
#include <string>

#include "cli/command_line.hpp"

namespace xs::apps {

// Where a tool saves tuned parameters: tuned_folder(), or if the home is read-only a folder in the working folder,
// which it then names on stderr. Makes neither. Throws UsageError if neither can be written.
std::filesystem::path folder_for_winners();

// The options of the commands that save parameters.
struct InstallOptions {
  void add_to(CommandLine& command_line, const std::string& dry_run_help);
  // --to, or else folder_for_winners(). Empty for --dry-run. Throws UsageError if it cannot be written.
  [[nodiscard]] std::filesystem::path folder() const;

  std::string to;
  bool is_dry_run = false;
};

}  // namespace xs::apps
