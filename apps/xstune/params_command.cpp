// xstune params: which parameters a device gets, and from where.
#include <algorithm>
#include <map>

#include "dense/crossover.hpp"
#include "io/shapes.hpp"
#include "io/stack.hpp"
#include "runtime/runtime.hpp"
#include "select/parameter_sources.hpp"
#include "smm/stacks.hpp"
#include "support/cores.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"
#include "xstune/commands.hpp"
#include "xstune/entry_rows.hpp"

namespace xs::apps {
namespace {

constexpr const char* kParamsExamples = R"(  xstune params
  xstune params 23x23x23 --all
  xstune params --family gemm --device 1
)";

struct Listed {
  ParameterEntry entry;
  std::string source;
  std::string status{};
};

// By family, type and problem; each in order of precedence.
using Problems = std::map<std::tuple<std::string, std::string, std::string>, std::vector<Listed>>;

Problems entries_for(const DeviceInfo& device, const EntryFilter& only) {
  Problems problems;
  for (const ParameterSource& source : parameter_sources()) {
    for (const std::string& family : families_with_parameters()) {
      for (const ElementType type : kElementTypes) {
        for (const ParameterEntry* entry : source.find_by_start(device, family, name_of(type))) {
          if (only.passes(*entry))
            problems[{entry->family, entry->type, entry->problem}].push_back({*entry, source.origin()});
        }
      }
    }
  }
  return problems;
}

bool is_problem_of_family(const DeviceInfo& device, const Target& target) try {
  tuning_of(target).choose(device, target, {});
  return true;
} catch (const UsageError&) {
  return false;
}

// A problem that is asked for by name gets a row even if it has no entry.
void add_named(Problems& problems, const DeviceInfo& device, const EntryFilter& only) {
  const ElementType type = parse_type(only.type).value_or(ElementType::real8);
  for (const std::string& word : only.problems) {
    // A shape is that of a stack, unless dense products are asked for.
    const bool is_shape = only.family != "gemm" && word.find_first_not_of("0123456789xX") == std::string::npos;
    const std::string problem = is_shape ? describe(uniform_problem(type, parse_shape(word))) : lowercase(word);
    bool is_known = std::ranges::any_of(problems, [&](const auto& one) { return std::get<2>(one.first) == problem; });
    for (const Family& family : families()) {
      if (!family.tuning || (!only.family.empty() && only.family != family.name)) continue;
      if (is_shape && family.name == "gemm") continue;
      const Target target{family.name, std::string(name_of(type)), problem};
      if (!is_problem_of_family(device, target)) continue;
      problems[{target.family, target.type, target.problem}];
      is_known = true;
    }
    if (!is_known) refuse("'{}' is no shape, and no class of a family that has parameters", word);
  }
}

// Asks the library's own rule which entry it takes, so that the list cannot disagree with it.
void judge_tunable(std::vector<Listed>& entries, const DeviceInfo& device, const Target& target) {
  const Choice choice = tuning_of(target).choose(device, target, parameter_sources());
  const auto used = std::ranges::find_if(entries, [&](const Listed& one) {
    return one.status.empty() && one.source == choice.origin && one.entry.variant == choice.variant &&
           completed(one.entry.parameters, choice.parameters) == choice.parameters;
  });
  for (auto one = entries.begin(); one != entries.end(); ++one) {
    if (!one->status.empty()) continue;
    one->status = one == used                            ? "in use"
                  : one->entry.variant != choice.variant ? "only if its variant is forced"
                  : one > used                           ? "hidden"
                                                         : "does not suit this device";
  }
  if (used != entries.end()) used->entry.parameters = choice.parameters;
  if (used == entries.end())
    entries.insert(
        entries.begin(),
        {{"", target.family, target.type, target.problem, choice.variant, choice.parameters}, choice.origin, "in use"});
}

// Measurements, such as the cross-overs of emulated GEMM: the first source that knows a type decides for all its sizes.
void judge_measured(std::vector<Listed>& entries, const DeviceInfo& device, const Target& target) {
  const Family& family = family_named(target.family);
  const auto applies = [&](const ParameterEntry* entry) {
    return validate_entry(*entry).empty() &&
           family.unsupported_reason(entry->variant, device, *parse_type(entry->type)).empty();
  };
  const auto deciding = std::ranges::find_if(parameter_sources(), [&](const ParameterSource& source) {
    return std::ranges::any_of(source.find_by_start(device, target.family, target.type), applies);
  });
  bool is_open = deciding != parameter_sources().end();
  for (Listed& one : entries) {
    if (!one.status.empty()) continue;
    const bool is_used = is_open && applies(&one.entry) && one.source == deciding->origin();
    one.status = is_used ? "in use" : applies(&one.entry) ? "hidden" : "does not suit this device";
    is_open = is_open && !is_used;
  }
}

void judge_crossovers(std::vector<Listed>& entries, const DeviceInfo& device, const Target& target) {
  const std::string routine = target.problem.substr(0, target.problem.find(' '));
  const ParameterEntry* used = dense::measured_entry({routine, *parse_type(target.type), usable_cores()}, device);
  for (Listed& one : entries) {
    if (!one.status.empty()) continue;
    const bool is_used = one.entry.key() == used->key() && one.entry.file == used->file;
    one.status = is_used ? "in use" : one.entry.problem == used->problem ? "hidden" : "for another count of cores";
  }
}

void judge(std::vector<Listed>& entries, const DeviceInfo& device, const Target& target) {
  const std::string lacking = unsupported_type_reason(device, *parse_type(target.type));
  for (Listed& one : entries) {
    if (const std::string fault = lacking.empty() ? validate_entry(one.entry) : lacking; !fault.empty())
      one.status = "invalid: " + fault;
  }
  if (!lacking.empty()) return;
  if (target.family == dense::kOffloadFamily) return judge_crossovers(entries, device, target);
  if (!family_named(target.family).tuning) return judge_measured(entries, device, target);
  if (is_problem_of_family(device, target)) judge_tunable(entries, device, target);
}

Record listed_row(const Listed& one, const std::vector<Listed>& all, bool shows_all) {
  std::vector<std::string> hidden;
  for (const Listed& other : all) {
    if (one.status == "in use" && other.status == "hidden" && std::ranges::count(hidden, other.source) == 0)
      hidden.push_back(other.source);
  }
  Record row = entry_row(one.entry);
  row.front().title.clear();
  const auto at = std::ranges::find(row, "parameters", &Field::key);
  row.insert(at, {{"source", "source", one.source},
                  {"status", shows_all ? "status" : "", one.status},
                  {"hides", shows_all ? "" : "hides", unless_empty(joined(hidden, ", "))}});
  row.push_back({"file", "file", unless_empty(one.entry.file)});
  return row;
}

Section folders_section() {
  Section section{"folders", "Sources, in order of precedence"};
  const auto add = [&](const char* source, const std::filesystem::path& path) {
    if (!path.empty()) section.records.push_back({{"source", "source", source}, {"path", "path", path.string()}});
  };
  add("environment", settings().parameters);
  add("tuned", tuned_folder());
  for (const std::filesystem::path& folder : settings().site_folders) add("site", folder / "params");
  section.records.push_back({{"source", "source", "built-in"}, {"path", "path", Value()}});
  return section;
}

}  // namespace

Exit params_command(int argc, char** argv) {
  CommandLine command_line("xstune params",
                           "Lists the parameters that programs use on a device, and where they come from.",
                           kParamsExamples);
  EntryFilter only;
  CommonOptions common;
  bool shows_all = false;
  only.add_to(command_line);
  command_line.flag("--all", shows_all, "Also the entries that are not in use, with the reason");
  command_line.option("--device", "INDEX|NAME", common.device,
                      "A device's number in xsinfo's list, or part of its name");
  command_line.flag("--json", common.json, "Print one JSON document in place of the tables");
  if (!command_line.parse(argc, argv)) return Exit::done;

  const DeviceInfo& device = runtime().inventory().devices[common.device_index()];
  Problems problems = entries_for(device, only);
  add_named(problems, device, only);
  Report report("xstune");
  report.add_device(device);
  report.add(folders_section());
  Section& table = report.add({"entries", ""});
  for (auto& [key, entries] : problems) {
    judge(entries, device, {std::get<0>(key), std::get<1>(key), std::get<2>(key), common.forced_variant()});
    for (const Listed& one : entries) {
      if (shows_all || one.status == "in use") table.records.push_back(listed_row(one, entries, shows_all));
    }
  }
  report.print(common.json);
  if (!settings().use_tuned_parameters) say("LIBXSTREAM_PARAMS=0 is set, so programs use the defaults only");
  if (table.records.empty()) say("no entry applies, so the kernels run with their defaults");
  return Exit::done;
}

}  // namespace xs::apps
