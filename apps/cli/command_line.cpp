#include "cli/command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "libxstream.h"
#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {

CommandLine::CommandLine(const std::string& tool, const std::string& description, const std::string& examples)
    : app_(std::make_shared<CLI::App>(description, tool)) {
  app_->set_version_flag("--version", formatted("{} (libxstream) {}", tool, libxstream_version()));
  app_->footer("Examples:\n" + examples +
               "\nExit status: 0 done, 1 wrong result or failed run, 2 bad usage or input, 3 no usable device.");
}

void CommandLine::flag(const std::string& name, bool& value, const std::string& help) {
  app_->add_flag(name, value, help);
}

void CommandLine::option(const std::string& name, const std::string& placeholder, std::string& value,
                         const std::string& help) {
  app_->add_option(name, value, help)->type_name(placeholder);
}

void CommandLine::checked_option(const std::string& name, const std::string& placeholder,
                                 const std::function<void(const std::string&)>& store, const std::string& help) {
  app_->add_option_function<std::string>(name, store, help)->type_name(placeholder);
}

void CommandLine::required(const std::string& name, std::string& value, const std::string& help) {
  app_->add_option(name, value, help)->required();
}

void CommandLine::option(const std::string& name, int& value, const std::string& help) {
  const auto store = [name, &value](const std::string& text) {
    value = parse_int(text).value_or(0);
    if (value <= 0) refuse("{} takes a positive whole number, not '{}'", name, text);
  };
  app_->add_option_function<std::string>(name, store, help)->type_name("N");
}

void CommandLine::duration(const std::string& name, double& seconds, const std::string& help) {
  const auto store = [name, &seconds](const std::string& text) {
    const std::map<std::string, double> units = {{"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    try {
      std::string number = text;
      CLI::AsNumberWithUnit{units}(number);
      seconds = parse_real(number).value_or(0);
    } catch (const CLI::ValidationError&) {
      seconds = 0;
    }
    // CLI11 reads a unit alone as one of it.
    const bool has_number = text.find_first_of("0123456789") != std::string::npos;
    if (seconds <= 0 || !has_number) refuse("{} takes a time such as 90s, 5m or 2h, not '{}'", name, text);
  };
  app_->add_option_function<std::string>(name, store, help)->type_name("TIME");
}

void CommandLine::option(const std::string& name, const std::string& placeholder, std::vector<std::string>& values,
                         const std::string& help) {
  app_->add_option(name, values, help)->type_name(placeholder);
}

void CommandLine::repeatable(const std::string& name, const std::string& placeholder, std::vector<std::string>& values,
                             const std::string& help) {
  app_->add_option(name, values, help)->type_name(placeholder)->allow_extra_args(false);
}

void CommandLine::choice(const std::string& name, std::string& value, const std::vector<std::string>& allowed,
                         const std::string& help) {
  const std::string list = joined(allowed, "|");
  const auto store = [=, &value](const std::string& text) {
    value = lowercase(text);
    if (std::find(allowed.begin(), allowed.end(), value) == allowed.end())
      refuse("{} takes {}, not '{}'", name, list, text);
  };
  app_->add_option_function<std::string>(name, store, help)->type_name(list);
}

void CommandLine::subcommand(const std::string& name, const std::string& help) {
  app_->add_subcommand(name, help)->group("Commands, each with its own --help")->preparse_callback([name](std::size_t) {
    refuse("'{}' is a command, and must be the first argument", name);
  });
}

bool CommandLine::parse(int argc, char** argv) {
  try {
    app_->parse(argc, argv);
    return true;
  } catch (const CLI::Success& request) {
    app_->exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    refuse("{}; see --help", error.what());
  }
}

}  // namespace xs::apps
