#include "results/winners_folder.hpp"

#include <unistd.h>

#include <cstdlib>
#include <system_error>

#include "cli/tool.hpp"
#include "select/parameter_sources.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

// Empty if the folder can be written, or made. Only trying shows a full quota, or what root may do.
std::string why_unwritable(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::filesystem::path nearest = std::filesystem::absolute(folder, ignored);
  while (!std::filesystem::exists(nearest, ignored) && nearest.has_relative_path()) nearest = nearest.parent_path();
  std::string probe = nearest / ".xstune-XXXXXX";
  if (::mkdtemp(probe.data()) == nullptr)
    return formatted("{} cannot be written: {}", folder.string(), std::generic_category().message(errno));
  ::rmdir(probe.c_str());
  return "";
}

}  // namespace

std::filesystem::path folder_for_winners() {
  const std::string at_home = tuned_folder().empty() ? "there is no home folder" : why_unwritable(tuned_folder());
  if (at_home.empty()) return tuned_folder();
  std::filesystem::path spare = std::filesystem::absolute("libxstream-params");
  if (const std::string here = why_unwritable(spare); !here.empty())
    refuse("the parameters could not be saved ({}; {}); set XDG_DATA_HOME to a folder that you can write", at_home,
           here);
  say(formatted("{0}. The parameters go to {1} instead; programs use them with LIBXSTREAM_PARAMS={1}", at_home,
                spare.string()));
  return spare;
}

void InstallOptions::add_to(CommandLine& command_line, const std::string& dry_run_help) {
  command_line.option("--to", "FOLDER", to,
                      "Save the parameters there, for LIBXSTREAM_PARAMS or a site, and leave yours alone");
  command_line.flag("--dry-run", is_dry_run, dry_run_help);
}

std::filesystem::path InstallOptions::folder() const {
  if (is_dry_run) return {};
  if (to.empty()) return folder_for_winners();
  if (const std::string fault = why_unwritable(to); !fault.empty()) refuse("--to {}", fault);
  return std::filesystem::absolute(to);
}

}  // namespace xs::apps
