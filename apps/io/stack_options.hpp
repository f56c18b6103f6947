// The ways in which xssmm and xstune are told about stacks.
#pragma once

#include <string>
#include <vector>

#include "cli/command_line.hpp"
#include "io/shapes.hpp"
#include "runtime/element_type.hpp"

namespace xs::apps {

struct StackOptions {
  void add_to(CommandLine& command_line, const std::string& positional_help);
  // The shapes of --triplets, --blocks, --set and --shapes.
  [[nodiscard]] std::vector<Shape> listed_shapes() const;
  [[nodiscard]] ElementType element_type() const { return parse_type(type).value(); }

  std::vector<std::string> arguments;
  std::vector<std::string> stack_files;
  std::vector<std::string> shape_files;
  std::vector<std::string> triplets;
  std::vector<std::string> blocks;
  std::vector<std::string> sets;
  std::string type = "d";
  int size = 0;
};

}  // namespace xs::apps
